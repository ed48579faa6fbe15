"""The examples that read text and find faces, on real pictures."""

import subprocess

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.models import ocr, samples, wheels
from tests.models.programs import run

PAGE = samples.photograph("page.png")
TEXT = [
    "Region-based segmentation",
    "Let us first determine markers of the coins and the",
    "background. These markers are pixels that we can label",
    "unambiguously as either object or background. Here,",
    "the markers are found at the two extreme parts of the",
    "histogram of grey values:",
]
PORTRAIT = samples.photograph("astronaut.png").crop((100, 0, 356, 256))


def face_detector():
    member = "mediapipe/modules/face_detection/face_detection_short_range.tflite"
    return wheels.extract(wheels.MEDIAPIPE, member)


def read(image, path, **options):
    image.save(path, **options)
    return run("read-text", ocr.detector(), ocr.recogniser(), path).stdout.splitlines()


@pytest.mark.parametrize("degrees", [0, 8, -20])
def test_a_page_is_read(degrees, tmp_path):
    larger = PAGE.resize((768, 382), Image.Resampling.BICUBIC)
    tilted = larger.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="gray")
    lines = read(tilted if degrees else PAGE, tmp_path / "page.png")
    assert set(TEXT) <= set(lines)
    assert degrees or lines[: len(TEXT)] == TEXT


def test_a_page_that_a_phone_saved_on_its_side(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = PAGE.transpose(Image.Transpose.ROTATE_90)
    assert read(sideways, tmp_path / "page.jpg", exif=exif, quality=98)[: len(TEXT)] == TEXT


def test_a_blank_page(tmp_path):
    assert read(Image.new("RGB", (2000, 40), "white"), tmp_path / "page.png") == []


def align(image, folder):
    image.save(folder / "in.png")
    lines = run("align-faces", face_detector(), folder / "in.png", folder).stdout.splitlines()
    return [np.asarray(Image.open(folder / f"face-{i}.png")) for i in range(len(lines))]


def likeness(a, b):
    return np.corrcoef(cv2.GaussianBlur(a, None, 3).ravel(), cv2.GaussianBlur(b, None, 3).ravel())[
        0, 1
    ]


def test_tilted_faces_come_out_alike(tmp_path):
    (upright,) = align(PORTRAIT, tmp_path)
    scene = Image.new("RGB", (512, 256))
    for left, degrees in ((0, 25), (256, -20)):
        tilted = PORTRAIT.rotate(degrees, Image.Resampling.BICUBIC)
        (crop,) = align(tilted, tmp_path)
        assert likeness(crop, upright) > 0.9
        unaligned = Image.fromarray(upright).rotate(degrees, fillcolor="gray")
        assert likeness(np.asarray(unaligned), upright) < 0.6
        scene.paste(tilted, (left, 0))
    # Side by side, each face has only 25 pixels of the detector's input.
    assert [likeness(crop, upright) > 0.8 for crop in align(scene, tmp_path)] == [True, True]
    assert align(samples.photograph("coffee.png"), tmp_path) == []


def test_the_detector_in_c_finds_the_same_box(tmp_path):
    scene = Image.new("RGB", (500, 300), "gray")
    scene.paste(PORTRAIT, (200, 30))
    for name in ("in.ppm", "in.png"):
        scene.save(tmp_path / name)
    command = ["capi/examples/detect_faces", face_detector(), tmp_path / "in.ppm"]
    (line,) = subprocess.check_output(command, text=True).splitlines()
    box = line.split()[0]
    assert (
        box == run("align-faces", face_detector(), tmp_path / "in.png", tmp_path).stdout.split()[0]
    )
    # Her face, from the brows to the chin, spans about this.
    np.testing.assert_allclose(np.array(box.split(","), int), [275, 108, 375, 208], atol=12)
