"""Each image function against OpenCV or Pillow, on each rank that it takes."""

import cv2
import numpy as np
import pytest
from PIL import Image

from tenon import TenonError, geometry, image
from tenon.geometry import Transform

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
    "filter": (
        lambda x: image.separable_filter(x, [-1, 0, 1], [1, 2, 1], dtype=np.float32),
        lambda x: cv2.Sobel(x, cv2.CV_32F, 1, 0),
    ),
    "threshold": (lambda x: image.threshold(x, 127), lambda x: cv2.threshold(x, 127, 255, 0)[1]),
    "dilate": (lambda x: image.dilate(x, (2, 5)), lambda x: cv2.dilate(x, np.ones((2, 5), "u1"))),
    "erode": (image.erode, lambda x: cv2.erode(x, None)),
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
    assert back[0].matrix("edges").tolist() == [[2, 0, 10], [0, 2, 0]]
    assert image.preprocess(RGB, "bgr", (8, 9), regions=[])[0].shape == (0, 3, 8, 9)


def test_convert_to_yuv():
    gray = np.dstack([RGB[..., 0]] * 3)
    luma, chroma = image.convert_to_yuv(gray, "rgb", "nv12", yuv_range="full")
    np.testing.assert_array_equal(luma, gray[..., :1], strict=True)
    np.testing.assert_array_equal(chroma, np.full((20, 30, 2), 128, np.uint8), strict=True)


@pytest.mark.parametrize("matrix", [AFFINE, PERSPECTIVE])
def test_a_transform_means_the_same_to_preprocess_and_to_a_warp(matrix):
    transform = Transform(matrix, origin="centres")
    options = {"layout": "nhwc", "dtype": np.uint8}
    batch, (back,) = image.preprocess(RGB, "rgb", (20, 30), transforms=[transform], **options)
    for way in (matrix, transform, back):
        assert_within_a_code(batch[0, 5:], image.warp(RGB, way, (20, 30))[5:])
    np.testing.assert_allclose(back.to_frame([0.5, 0.5]), [2.5, 3.5], rtol=1e-6)
    with pytest.raises(TenonError, match="lacks its origin"):
        image.preprocess(RGB, "rgb", (20, 30), transforms=[matrix])


def test_to_raw_frame():
    assert image.to_raw_frame([1, 2], (40, 60), turns=1).tolist() == [[2, 39]]


def test_from_a_mask_to_a_transform():
    mask = np.zeros((9, 12), bool)
    assert geometry.find_contours(mask) == []
    mask[2:5, 3:10] = True
    statistics, labels = geometry.connected_components(mask)
    assert statistics.tolist() == [[3, 2, 10, 5, 21, 6.5, 3.5]]
    np.testing.assert_array_equal(labels, mask)
    (contour,) = geometry.find_contours(mask, simplify=False)
    assert geometry.min_area_rect(contour).tolist() == [6.5, 3.5, 6, 2, 0]
    fit = geometry.fit_transform(
        [[0, 0], [3, 0], [3, 1], [0, 1]], geometry.convex_hull(contour), "affine"
    )
    np.testing.assert_allclose(fit.matrix("edges"), [[2, 0, 3.5], [0, 2, 2.5]], atol=1e-6)
    assert geometry.convex_hull([]).shape == (0, 2)
    assert geometry.non_max_suppression([], [], 0.5, []).shape == (0,)
