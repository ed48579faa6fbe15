"""The command on image files as Pillow writes and reads them, and the camera example."""

import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper, save
from PIL import ExifTags, Image, ImageOps

from tests.models import samples, zoo
from tests.models.programs import run

PHOTOGRAPH = samples.photograph("chelsea.png")
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def read_by_op(path):
    run("tenon", "op", "Identity", path, "--output", path.with_suffix(".npy"))
    return np.load(path.with_suffix(".npy"))[0]


def read_by_preset(path):
    """The preset's crop, as codes again."""
    x, y = (helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, 3, 224, 224]) for n in "xy")
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "copy", [x], [y])
    model = path.with_suffix(".onnx")
    save(helper.make_model(graph), model)
    run("tenon", "run", model, "--input", path, "--preset=imagenet", "--output-dir", path.parent)
    return (np.load(path.parent / "y.npy")[0].transpose(1, 2, 0) * DEVIATION + MEAN) * 255


def upright(path, mode):
    with Image.open(path) as image:
        return ImageOps.exif_transpose(image).convert(mode)


def torchvision_crop(image):
    """Resize(256) and CenterCrop(224), by the calls that they make on a PIL image."""
    width, height = (side * 256 // min(image.size) for side in image.size)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    scaled = image.resize((width, height), Image.Resampling.BILINEAR)
    return np.asarray(scaled.crop((left, top, left + 224, top + 224)))


def oriented(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return {"exif": exif}


def in_mode(mode):
    image = PHOTOGRAPH.convert(mode)
    if mode in ("LA", "RGBA", "CMYK"):
        # Pillow leaves alpha opaque and black empty, which would hide their loss.
        ramp = Image.linear_gradient("L").resize(image.size).point(lambda code: code // 2)
        return Image.merge(mode, [*image.split()[:-1], ramp])
    return image


JPEGS = {
    **{f"orientation {n}": ("RGB", oriented(n)) for n in range(1, 9)},
    "progressive": ("RGB", {"progressive": True}),
    "progressive 4:4:4, turned": ("RGB", {"progressive": True, "subsampling": 0, **oriented(6)}),
    "4:2:2": ("RGB", {"subsampling": 1}),
    "gray": ("L", {}),
    "progressive gray": ("L", {"progressive": True}),
    "CMYK": ("CMYK", {}),
    "progressive CMYK": ("CMYK", {"progressive": True}),
}


@pytest.mark.parametrize("kind", JPEGS)
def test_jpeg(kind, tmp_path):
    (mode, options), path = JPEGS[kind], tmp_path / "PHOTO.JPG"
    in_mode(mode).save(path, quality=90, **options)
    ours, theirs = read_by_op(path), np.atleast_3d(upright(path, "L" if mode == "L" else "RGB"))
    assert ours.shape == theirs.shape
    # Decoders may round the inverse transform, the chroma and the colours differently.
    error = np.abs(ours.astype(int) - theirs)
    assert error.max() <= 4
    assert error.mean() < 0.5
    assert np.abs(read_by_preset(path) - torchvision_crop(upright(path, "RGB"))).mean() < 0.6


@pytest.mark.parametrize(
    ("mode", "options", "decoded"),
    [
        ("RGB", {}, "RGB"),
        ("RGB", oriented(8), "RGB"),
        ("RGBA", {}, "RGBA"),
        ("LA", {}, "LA"),
        ("1", {}, "L"),
        ("P", {}, "RGB"),
        ("P", {"transparency": bytes(range(200))}, "RGBA"),
    ],
)
def test_png_named_as_a_jpeg(mode, options, decoded, tmp_path):
    path = tmp_path / "picture.jpeg"
    in_mode(mode).save(path, "PNG", **options)
    theirs = upright(path, decoded)
    np.testing.assert_array_equal(read_by_op(path), np.atleast_3d(theirs), strict=True)
    # Pillow rounds after each of its two passes.
    assert np.abs(read_by_preset(path) - torchvision_crop(theirs.convert("RGB"))).max() <= 1


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_png_of_16_bits(channels, tmp_path):
    """Pillow keeps 16 bits only of gray, so OpenCV writes these."""
    path, codes = tmp_path / "deep.png", np.asarray(in_mode("RGBA"))[..., :channels]
    deep = codes.astype(np.uint16) * 257 + (codes < 255) * np.uint16(100)
    cv2.imwrite(str(path), deep if channels == 1 else deep[..., [2, 1, 0, 3][:channels]])
    np.testing.assert_array_equal(read_by_op(path), deep, strict=True)
    planes = (deep[..., channel] / np.float32(257) for channel in range(min(channels, 3)))
    theirs = np.stack([torchvision_crop(Image.fromarray(plane)) for plane in planes], axis=2)
    assert np.abs(read_by_preset(path) - theirs).max() <= 0.05


@pytest.mark.parametrize("size", [(1, 1), (3, 90), (100, 75), (256, 257), (2001, 1333)])
def test_the_preset_crops_as_torchvision_does(size, tmp_path):
    image = PHOTOGRAPH.resize(size)
    image.save(tmp_path / "picture.png", compress_level=0)
    assert np.abs(read_by_preset(tmp_path / "picture.png") - torchvision_crop(image)).max() <= 1


def test_op_shrinks_a_photograph_as_pillow_does(tmp_path):
    PHOTOGRAPH.save(tmp_path / "photo.png")
    settings = ["axes=1,2", "mode=linear", "antialias=1", "exclude_outside=1"]
    options = [*(f"--attr={setting}" for setting in settings), "--output", tmp_path / "small.png"]
    run("tenon", "op", "Resize", tmp_path / "photo.png", "sizes=120,160", *options)
    ours = np.asarray(upright(tmp_path / "small.png", "RGB"), int)
    assert np.abs(ours - PHOTOGRAPH.resize((160, 120), Image.Resampling.BILINEAR)).max() <= 1


def write_nv12(path, rgb):
    luma, chroma = np.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), [len(rgb)])
    path.write_bytes(luma.tobytes() + chroma.reshape(2, -1).T.tobytes())


def through_a_lens(scene, focal, k1, k2):
    height, width = scene.shape[:2]
    centre = np.array([width - 1, height - 1]) / 2
    offsets = np.stack(np.meshgrid(np.arange(width), np.arange(height)), 2) - centre
    bent, ideal = np.linalg.norm(offsets, axis=2, keepdims=True) / focal, np.linspace(0, 2, 2000)
    radii = np.interp(bent, ideal * (1 + k1 * ideal**2 + k2 * ideal**4), ideal)
    points = (centre + offsets * radii / bent).astype(np.float32)
    return cv2.remap(scene, points, None, cv2.INTER_CUBIC)


def test_the_example_classifies_undistorted_crops_of_a_frame(tmp_path):
    zoo.write_samples(tmp_path)
    scene, frame = Image.new("RGB", (1920, 1080), "gray"), tmp_path / "frame.nv12"
    scene.paste(samples.photograph("coffee.png").resize((360, 240)), (0, 0))
    scene.paste(PHOTOGRAPH.resize((360, 240)), (1560, 840))
    write_nv12(frame, through_a_lens(np.asarray(scene), 1000, -0.4, 0.1))
    files = [zoo.MODELS["resnet18"].path(), tmp_path / "imagenet_labels.txt", frame]
    regions = ["--region=0,0,360,240", "--region=1560,840,1920,1080"]

    def classify(*lens):
        result = run("classify-frame", *files, "--width=1920", "--height=1080", *regions, *lens)
        return zip(*(line.split("\t") for line in result.stdout.splitlines()), strict=True)

    boxes, _, labels = classify("--focal=1000", "--distortion", "-0.4,0.1,0,0")
    assert boxes == ("75,15,285,225", "1635,855,1845,1065")
    assert "espresso" in labels[0]
    assert " cat" in labels[1]
    # The lens has moved both photographs out of their regions.
    *_, uncorrected = classify()
    assert not set(uncorrected) & set(labels)
