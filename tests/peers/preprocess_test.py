"""Preprocess against the chains of OpenCV and Pillow calls that it replaces, and its refusals."""

import cv2
import numpy as np
import pytest
from onnx import helper
from PIL import Image

import tenon
from tenon import Backend, TenonError
from tenon._arrays import listed, view_of
from tenon._library import call
from tests.peers import frames
from tests.peers.frames import preprocess

pytestmark = pytest.mark.parametrize(
    "backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"]
)
FORMATS = frames.PACKED + frames.YUV
# Kept clear of 0 and 255, where a chain clips before it resizes and Preprocess does so after.
RGB = (frames.photograph("coffee.png") * 0.6 + 50).astype(np.uint8)
MEAN = [123.675, 116.28, 103.53]
SCALE = [1 / 58.395, 1 / 57.12, 1 / 57.375]


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("to", ["rgb", "bgr"])
def test_letterbox(backend, source, to):
    frame, planes = frames.encode(RGB, source)
    small = cv2.resize(frames.decode(frame, source, to).astype(np.float32), (160, 107))
    boxed = cv2.copyMakeBorder(small, 26, 27, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    settings = {"size": [160, 160], "fit": "letterbox", "pad_value": [114.0], "format": "nchw"}
    ours, transforms = preprocess(
        backend, planes, source, to=to, mean=MEAN, scale=SCALE, **settings
    )
    assert ours.shape == (1, 3, 160, 160)
    assert frames.difference(ours[0].transpose(1, 2, 0) / SCALE + MEAN, boxed) < 1
    corners = transforms[0] @ np.array([[0, 26, 1], [160, 133, 1]]).T
    np.testing.assert_allclose(corners.T, [[0, 0], [600, 400]], atol=1e-3)


@pytest.mark.parametrize("source", FORMATS)
def test_gray(backend, source):
    frame, planes = frames.encode(RGB, source)
    theirs = cv2.resize(frames.decode(frame, source, "gray").astype(np.float32), (160, 107))
    ours, _ = preprocess(backend, planes, source, to="gray", yuv_range="full", size=[107, 160])
    assert frames.difference(ours, theirs) < 1


def test_blob_from_image(backend):
    frame, planes = frames.encode(RGB, "bgr")
    theirs = cv2.dnn.blobFromImage(frame, 1 / 255, (200, 120), MEAN, swapRB=True)
    settings = {"size": [120, 200], "mean": MEAN, "scale": [1 / 255], "format": "nchw"}
    assert frames.difference(preprocess(backend, planes, "bgr", **settings)[0], theirs) < 1 / 255


@pytest.mark.parametrize(("interpolation", "name"), [("linear", "BILINEAR"), ("cubic", "BICUBIC")])
def test_regions_are_pillows_boxes(backend, interpolation, name):
    boxes = np.array([[0, 0, 600, 400], [100.5, 20.25, 431, 377], [500, 300, 530, 340]], np.float32)
    settings = {"interpolation": interpolation, "antialias": 1, "cubic_coeff_a": -0.5, "dtype": 2}
    ours, transforms = preprocess(
        backend, [RGB[None], None, None, boxes], size=[64, 80], **settings
    )
    for box, crop, transform in zip(boxes, ours, transforms, strict=True):
        theirs = Image.fromarray(RGB).resize((80, 64), Image.Resampling[name], tuple(box))
        assert frames.difference(crop, np.asarray(theirs)) <= 1
        corners = transform @ np.array([[0, 0, 1], [80, 64, 1]]).T
        np.testing.assert_allclose(corners.T.ravel(), box, atol=1e-3)


def test_shorter_side_and_centre_crop(backend):
    theirs = np.asarray(Image.fromarray(RGB).resize((384, 256), Image.Resampling.BILINEAR))
    settings = {"size": [224, 224], "fit": "crop", "crop_fraction": 0.875, "antialias": 1}
    ours, _ = preprocess(backend, [RGB[None]], dtype=2, **settings)
    assert frames.difference(ours, theirs[16:240, 80:304]) <= 1


@pytest.mark.parametrize("source", FORMATS)
def test_lens_map(backend, source):
    frame, planes = frames.encode(RGB, source)
    camera = np.array([[500.0, 0, 300], [0, 500, 200], [0, 0, 1]])
    lens = np.array([-0.3, 0.1, 0, 0])
    points, _ = cv2.initUndistortRectifyMap(
        camera, lens, np.eye(3), camera, (600, 400), cv2.CV_32FC2
    )
    image = frames.decode(frame, source, "rgb").astype(np.float32)
    flat = cv2.remap(image, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    theirs = cv2.resize(flat[40:340, 100:550], (90, 75))
    box = np.array([[100, 40, 550, 340]], np.float32)
    ours, _ = preprocess(backend, [*planes, box, points[None]], source, size=[75, 90])
    assert frames.difference(ours, theirs) < 1


def test_outside_the_frame_is_padding(backend):
    pad = [1.0, 2.0, 3.0]
    boxes = np.array([[-4, 396, 4, 404], [700, 0, 708, 8]], np.float32)
    ours, _ = preprocess(backend, [RGB[None], None, None, boxes], size=[8, 8], pad_value=pad)
    expected = np.tile(pad, (2, 8, 8, 1))
    expected[0, :4, 4:] = RGB[396:, :4]
    np.testing.assert_array_equal(ours, expected)
    wild = np.array(
        [[[[np.nan, 0], [0, np.inf], [-1e30, 5], [599.6, 5], [599.5, -0.5]]]], np.float32
    )
    ours, _ = preprocess(backend, [RGB[None], None, None, None, wild], size=[1, 5], pad_value=pad)
    np.testing.assert_array_equal(ours[0, 0], [pad, pad, pad, pad, RGB[0, 599]])


def test_no_regions(backend):
    op = tenon.Op("Preprocess", {"from": "rgb", "size": [8, 9]}, tenon.Context(backend=backend))
    outputs = op.run(RGB[None], None, None, np.zeros((0, 4), np.float32), output_count=2)
    assert [output.shape for output in outputs] == [(0, 3, 8, 9), (0, 2, 3)]


@pytest.mark.parametrize(("number", "dtype"), [(10, np.float16), (3, np.int8)])
def test_narrow_outputs(backend, number, dtype):
    ours, _ = preprocess(backend, [RGB[None]], size=[400, 600], mean=[128.0], dtype=number)
    np.testing.assert_array_equal(ours[0], (RGB - 128.0).astype(dtype), strict=True)


LUMA, CHROMA = np.zeros((1, 6, 10, 1), np.uint8), np.zeros((1, 3, 5, 2), np.uint8)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([LUMA], "needs the input 'plane1'"),
        ([LUMA, CHROMA[:, :2]], r"must have the shape \[1, 3, 5, 2\], got \[1, 2, 5, 2\]"),
        ([LUMA, CHROMA, CHROMA], "'plane2' was given"),
        ([LUMA[0], CHROMA], r"must be \(N, height, width, channels\)"),
        ([LUMA[:, :0], CHROMA[:, :0]], "the source is empty"),
        ([LUMA.astype(np.float32), CHROMA], "u16, got f32"),
        ([LUMA, CHROMA, None, np.zeros(4, np.float32)], r"must be \(N, 4\)"),
        ([LUMA, CHROMA, None, np.array([[0, 0, 4, 4], [5, 0, 5, 4]], np.float32)], "region 1"),
        ([LUMA, CHROMA, None, np.array([[0, 0, np.nan, 4]], np.float32)], "region 0"),
        ([LUMA, CHROMA, None, np.array([[0, 0, np.inf, 4]], np.float32)], "region 0"),
        ([LUMA, CHROMA, None, None, np.zeros((1, 6, 10, 3), np.float32)], "input 'map' must be"),
    ],
)
def test_refusals_write_nothing(backend, inputs, message):
    op = tenon.Op("Preprocess", {"from": "nv12", "size": [4, 4]}, tenon.Context(backend=backend))
    batch = np.full((2, 3, 4, 4), 7, np.float32)
    with pytest.raises(TenonError, match=message):
        op.bind(inputs, [batch])()
    assert (batch == 7).all()


def test_a_plane_too_short_for_its_stride(backend):
    op = tenon.Op("Preprocess", {"from": "nv12", "size": [4, 4]}, tenon.Context(backend=backend))
    batch = np.full((1, 3, 4, 4), 7, np.float32)
    planes = listed([view_of(LUMA), view_of(CHROMA)])
    planes[1].strides[1] = 16
    with pytest.raises(TenonError, match="spans bytes 0 to 42, but its buffer has 30"):
        call("tenon_op_run", op, planes, 2, view_of(batch), 1, None, 0)
    assert (batch == 7).all()


def test_as_nodes_of_a_graph(backend, tmp_path):
    """The regions come with each run, and the flipped and turned view is copied only once."""
    settings = {"from": "rgb", "size": [40, 60], "format": "nhwc", "dtype": 2}
    nodes = [
        helper.make_node("Preprocess", ["frame", "", "", "boxes"], ["crops"], **settings),
        helper.make_node("Flip", ["crops"], ["flipped"]),
        helper.make_node("QuarterTurn", ["flipped"], ["turned"]),
        helper.make_node("ConvertColor", ["turned"], ["bgr"], to="bgr", **{"from": "rgb"}),
        helper.make_node("GaussianBlur", ["bgr"], ["blurred"], kernel_shape=[3]),
    ]
    frame, boxes, blurred = (
        helper.make_tensor_value_info(name, dtype, None)
        for name, dtype in (("frame", 2), ("boxes", 1), ("blurred", 2))
    )
    path = tmp_path / "images.onnx"
    graph = helper.make_graph(nodes, "images", [frame, boxes], [blurred])
    path.write_bytes(helper.make_model(graph).SerializeToString())
    runner = tenon.Runner(tenon.Model(path, tenon.Context(backend=backend)))
    for corners in ([(0, 0)], [], [(300, 7), (21, 200)], [(5, 5), (9, 9)]):
        regions = np.array([[x, y, x + 60, y + 40] for x, y in corners], np.float32).reshape(-1, 4)
        (ours,) = runner.run_list({"frame": RGB[None], "boxes": regions})
        assert ours.shape == (len(corners), 60, 40, 3)
        for (x, y), sample in zip(corners, ours, strict=True):
            turned = cv2.rotate(RGB[y : y + 40, x : x + 60][:, ::-1, ::-1], cv2.ROTATE_90_CLOCKWISE)
            np.testing.assert_array_equal(sample, cv2.GaussianBlur(turned, (3, 3), 0))
    copies = 1 if backend == Backend.SIMD else 0
    assert sum(step.copied_bytes for step in runner.steps()) == copies * ours.nbytes
