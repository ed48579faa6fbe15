"""Each image function against OpenCV or Pillow, on each rank that it takes."""

import cv2
import numpy as np
import pytest
from PIL import Image

from tenon import TenonError, image

RGB = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8), (5, 5), 0)
AFFINE = np.array([[0.9, 0.1, 2], [-0.2, 1.1, 3]])
PERSPECTIVE = np.vstack([AFFINE, [1e-3, 0, 1]])
CAMERA, LENS = np.array([[50, 0, 30], [0, 50, 20], [0, 0, 1.0]]), np.array([[-0.2, 0.05, 0, 0]])
POINTS = cv2.initUndistortRectifyMap(CAMERA, LENS, None, CAMERA, (60, 40), cv2.CV_32FC2)[0]
PAIRS = {
    "resize": (lambda x: image.resize(x, (25, 31)), lambda x: cv2.resize(x, (31, 25))),
    "nearest": (
        lambda x: image.resize(x, (80, 20), "nearest"),
        lambda x: cv2.resize(x, (20, 80), interpolation=cv2.INTER_NEAREST),
    ),
    "antialias": (
        lambda x: image.resize(x, (11, 13), "cubic", antialias=True),
        lambda x: np.asarray(Image.fromarray(x).resize((13, 11), Image.Resampling.BICUBIC)),
    ),
    "remap": (
        lambda x: image.remap(x, POINTS, border="constant"),
        lambda x: cv2.remap(x, POINTS, None, cv2.INTER_LINEAR),
    ),
    "affine": (
        lambda x: image.warp(x, AFFINE, (30, 50), invert=True, border="constant"),
        lambda x: cv2.warpAffine(x, AFFINE, (50, 30)),
    ),
    "perspective": (
        lambda x: image.warp(x, PERSPECTIVE, (30, 50), invert=True, border="constant"),
        lambda x: cv2.warpPerspective(x, PERSPECTIVE, (50, 30)),
    ),
    "blur": (
        lambda x: image.gaussian_blur(x, 1.5, kernel_shape=(3, 5)),
        lambda x: cv2.GaussianBlur(x, (5, 3), 1.5),
    ),
    "flip": (image.flip, lambda x: cv2.flip(x, 1)),
    "turn": (image.quarter_turn, lambda x: cv2.rotate(x, cv2.ROTATE_90_CLOCKWISE)),
}


def assert_within_a_code(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1, strict=True)


@pytest.mark.parametrize("name", PAIRS)
def test_gray_colour_and_batches(name):
    ours, theirs = PAIRS[name]
    for picture in (RGB, RGB[..., 1]):
        assert_within_a_code(ours(picture), theirs(picture))
    assert_within_a_code(ours(np.stack([RGB, ~RGB])), np.stack([theirs(RGB), theirs(~RGB)]))
    with pytest.raises(TenonError, match="2 to 4 axes, not 1"):
        ours(RGB.ravel())


def test_undistort_map():
    ours = image.undistort_map(CAMERA, LENS, (40, 60))
    np.testing.assert_allclose(ours, POINTS, atol=1e-4, strict=True)


def test_convert_color():
    packed = cv2.cvtColor(RGB, cv2.COLOR_RGB2YUV_I420)
    planes = (packed[:40], *packed[40:].reshape(2, 20, 30))
    theirs = cv2.cvtColor(packed, cv2.COLOR_YUV2BGR_I420)
    assert_within_a_code(image.convert_color(planes, "i420", "bgr"), theirs)


def test_preprocess():
    batch, back = image.preprocess(RGB, "bgr", (20, 20), regions=[10, 0, 50, 40], mean=100)
    theirs = cv2.dnn.blobFromImage(RGB[:, 10:50], 1, (20, 20), (100,) * 3, swapRB=True)
    assert_within_a_code(batch, theirs)
    assert back.tolist() == [[[2, 0, 10], [0, 2, 0]]]
    assert image.preprocess(RGB, "bgr", (8, 9), regions=[])[0].shape == (0, 3, 8, 9)
