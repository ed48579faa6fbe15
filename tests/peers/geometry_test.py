"""Fitted transforms, hulls, rectangles, suppression and stereo maps against OpenCV."""

import cv2
import numpy as np
import pytest

import tenon
from tenon import Backend, geometry
from tests.peers import frames


def pairs(seed, count, noise):
    random = np.random.default_rng(seed)
    matrix = np.eye(3) + random.normal(0, [[0.2, 0.2, 300], [0.2, 0.2, 300], [5e-5, 5e-5, 0]])
    sample = random.uniform(0, 1900, (count, 2)).astype(np.float32)
    frame = cv2.perspectiveTransform(sample[None], matrix)[0] + random.normal(0, noise, (count, 2))
    return sample, frame.astype(np.float32)


def assert_moves_alike(ours, matrix, points):
    theirs = geometry.Transform(matrix, origin="edges")
    assert frames.difference(ours.to_frame(points), theirs.to_frame(points)) < 0.01


@pytest.mark.parametrize("seed", range(20))
def test_fit_transform(seed):
    for count in (2, 5, 68):
        sample, frame = pairs(seed, count, 3)
        theirs = cv2.estimateAffinePartial2D(sample, frame, ransacReprojThreshold=1e6)[0]
        assert_moves_alike(geometry.fit_transform(sample, frame, "similarity"), theirs, sample)
    sample, frame = pairs(seed, 3, 3)
    assert_moves_alike(
        geometry.fit_transform(sample, frame, "affine"),
        cv2.getAffineTransform(sample, frame),
        sample,
    )
    sample, frame = pairs(seed, 4, 3)
    ours = geometry.fit_transform(sample, frame, "perspective")
    assert_moves_alike(ours, cv2.getPerspectiveTransform(sample, frame), sample)
    sample, frame = pairs(seed, 30, 3)
    ours = geometry.fit_transform(sample, frame, "perspective")
    assert_moves_alike(ours, cv2.findHomography(sample, frame)[0], sample)
    theirs = cv2.estimateAffine2D(sample, frame, ransacReprojThreshold=1e6)[0]
    assert_moves_alike(geometry.fit_transform(sample, frame, "affine"), theirs, sample)


def point_sets():
    random = np.random.default_rng(0)
    page = (frames.photograph("page.png")[..., 0] < 100).astype(np.uint8)
    sets = geometry.find_contours(page) + geometry.find_contours(
        frames.photograph("coins.png")[..., 0] > 110
    )
    return sets + [
        (random.normal(0, 9, (n, 2)) @ random.normal(size=(2, 2))).astype(np.float32)
        for n in (3, 9, 100, 10000)
    ]


def test_hulls_and_rectangles():
    sets = point_sets()
    inputs = np.concatenate(sets), np.array([len(each) for each in sets])
    corners, counts = tenon.Op("ConvexHull").run(*inputs, output_count=2)
    (rectangles,) = tenon.Op("MinAreaRect").run(*inputs)
    for points, hull, rectangle in zip(
        sets, np.split(corners, counts.cumsum())[:-1], rectangles, strict=True
    ):
        theirs = cv2.convexHull(points)[:, 0].tolist()
        first = theirs.index(min(theirs))
        assert hull.tolist() == theirs[first:] + theirs[:first]
        # Several rectangles may share the least area, so ours must have it and hold the points.
        x, y, width, height, degrees = rectangle
        assert width * height == pytest.approx(
            np.prod(cv2.minAreaRect(points)[1]), rel=1e-4, abs=1e-4
        )
        assert -45 < degrees <= 45
        level = np.c_[points, np.ones(len(points))] @ cv2.getRotationMatrix2D((x, y), degrees, 1).T
        assert frames.difference(level.max(0) - level.min(0), np.array([width, height])) < 1e-3
        assert frames.difference(level.max(0) + level.min(0), np.array([2 * x, 2 * y])) < 2e-3


@pytest.mark.parametrize("backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"])
@pytest.mark.parametrize("count", [1, 50, 1500])
def test_suppression(backend, count):
    random, context = np.random.default_rng(count), tenon.Context(backend=backend)
    boxes = np.c_[random.uniform(0, 300, (count, 2)), random.uniform(20, 120, (count, 2))]
    scores, classes = np.float32(random.permutation(count) + 1), random.integers(0, 7, count)
    corners = np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]
    ours = geometry.non_max_suppression(corners, scores, 0.45, context=context)
    assert ours.tolist() == cv2.dnn.NMSBoxes(boxes, scores, 0, 0.45).tolist()
    ours = geometry.non_max_suppression(corners, scores, 0.45, classes, context=context)
    assert ours.tolist() == cv2.dnn.NMSBoxesBatched(boxes, scores, classes, 0, 0.45).tolist()


CAMERA, LENS = np.array([[500.0, 0, 290], [0, 510, 215], [0, 0, 1]]), np.array([-0.3, 0.1, 0, 0])


def test_a_stereo_projection():
    turn, shift = cv2.Rodrigues(np.array([0.01, 0.05, -0.02]))[0], np.array([[-0.1], [0.01], [0]])
    _, rotation, _, projection, *_ = cv2.stereoRectify(
        CAMERA, LENS, CAMERA, LENS, (600, 400), turn, shift
    )
    assert projection[0, 3] != 0
    ours = tenon.image.undistort_map(
        CAMERA, LENS, (400, 600), new_camera_matrix=projection, rotation=rotation
    )
    theirs, _ = cv2.initUndistortRectifyMap(
        CAMERA, LENS, rotation, projection, (600, 400), cv2.CV_32FC2
    )
    assert frames.difference(ours, theirs) < 1e-3


def test_opencv_recentres_without_a_new_camera_matrix():
    theirs, _ = cv2.initUndistortRectifyMap(CAMERA, LENS, None, None, (600, 400), cv2.CV_32FC2)
    centred = np.c_[CAMERA[:, :2], [299.5, 199.5, 1]]
    ours = tenon.image.undistort_map(CAMERA, LENS, (400, 600), new_camera_matrix=centred)
    assert frames.difference(ours, theirs) < 1e-3
    assert tenon.image.undistort_map(CAMERA, LENS, (400, 600))[215, 290].tolist() == [290, 215]
