"""Preprocess with matrices and with a turned sensor, against OpenCV's chains of calls."""

import itertools

import cv2
import numpy as np
import pytest

import tenon
from tenon import Backend, TenonError
from tenon.geometry import Transform
from tests.peers import frames
from tests.peers.frames import preprocess

pytestmark = pytest.mark.parametrize(
    "backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"]
)
RGB = (frames.photograph("coffee.png") * 0.6 + 50).astype(np.uint8)
AFFINE = np.array([[[1.3, -0.6, 150], [0.7, 1.2, 60]], [[-0.4, 0, 300], [0, 0.3, 250]]], np.float32)
PERSPECTIVE = np.hstack([AFFINE, np.float32([[[1e-3, 2e-3, 1]]] * 2)])
CAMERA, LENS = np.array([[500.0, 0, 300], [0, 500, 200], [0, 0, 1]]), np.array([-0.3, 0.1, 0, 0])
MAP, _ = cv2.initUndistortRectifyMap(CAMERA, LENS, np.eye(3), CAMERA, (600, 400), cv2.CV_32FC2)
POSES = list(itertools.product(range(4), [0, 1]))


def warped(image, matrix, flags=cv2.INTER_LINEAR):
    warp = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    return warp(image.astype(np.float32), matrix, (90, 70), flags=flags | cv2.WARP_INVERSE_MAP)


def upright(image, turns, mirror):
    return np.ascontiguousarray(np.rot90(image, -turns)[:, :: -1 if mirror else 1])


@pytest.mark.parametrize("source", frames.PACKED + frames.YUV)
@pytest.mark.parametrize("matrices", [AFFINE, PERSPECTIVE], ids=["affine", "perspective"])
def test_matrices_are_warps(backend, source, matrices):
    frame, planes = frames.encode(RGB, source)
    theirs = np.stack([warped(frames.decode(frame, source, "rgb"), each) for each in matrices])
    settings = {"from": source, "size": [70, 90], "origin": "centres"}
    for given in (planes, frames.deepened(planes, source)):
        ours, back = preprocess(backend, [*given, None, None, matrices], **settings)
        assert frames.difference(ours, theirs) < 1
        np.testing.assert_allclose(back, matrices, atol=1e-6)


def test_nearest(backend):
    matrices = AFFINE + np.float32([0, 0, 0.01])
    settings = {"size": [70, 90], "origin": "centres", "interpolation": "nearest"}
    ours, _ = preprocess(backend, [RGB[None], *[None] * 4, matrices], **settings)
    np.testing.assert_array_equal(ours, [warped(RGB, m, cv2.INTER_NEAREST) for m in matrices])


def test_a_regions_transform_gives_the_same_sample_again(backend):
    box = np.float32([[100.5, 20, 280, 160]])
    expected, back = preprocess(backend, [RGB[None], None, None, box], size=[70, 90])
    settings = {"size": [70, 90], "origin": "edges"}
    ours, _ = preprocess(backend, [RGB[None], *[None] * 4, back], **settings)
    assert frames.difference(ours, expected) < 0.01
    (ours,) = frames.run(backend, "WarpAffine", [RGB[None], back], settings)
    assert frames.difference(ours, expected) < 0.51


def test_a_region_is_cut_from_what_its_matrix_shows(backend):
    inputs = [RGB[None], None, None, np.float32([[0, 0, 90, 70]]), None, AFFINE[:1]]
    ours, _ = preprocess(
        backend, inputs, size=[70, 100], fit="letterbox", origin="centres", pad_value=7
    )
    assert (
        frames.difference(
            ours[0], np.pad(warped(RGB, AFFINE[0]), [(0, 0), (5, 5), (0, 0)], constant_values=7)
        )
        < 0.01
    )


@pytest.mark.parametrize(("turns", "mirror"), POSES)
@pytest.mark.parametrize("layout", ["nhwc", "nchw"])
def test_a_turned_sensor(backend, turns, mirror, layout):
    frame, planes = frames.encode(RGB, "nv12")
    picture = upright(frames.decode(frame, "nv12", "rgb"), turns, mirror)
    pose = {"from": "nv12", "turns": turns, "mirror": mirror}
    boxes = np.float32([[0, 0, *picture.shape[1::-1]], [-20, 30.5, 200, 111]])
    settings = {"size": [75, 66], "fit": "letterbox", "antialias": 1, "format": layout}
    theirs, expected = preprocess(backend, [picture[None], None, None, boxes], **settings)
    ours, back = preprocess(backend, [*planes, boxes], **settings, **pose)
    assert frames.difference(ours, theirs) < 1
    np.testing.assert_array_equal(back, expected)
    ours, _ = preprocess(
        backend, [*planes, None, None, AFFINE], size=[70, 90], origin="centres", **pose
    )
    assert frames.difference(ours, np.stack([warped(picture, each) for each in AFFINE])) < 1


@pytest.mark.parametrize(("turns", "mirror"), POSES)
def test_through_the_lens_and_back(backend, turns, mirror):
    """Each pixel of the sample shows the frame at the point that the calibration projects it to."""
    pose = {"turns": turns, "mirror": mirror}
    inputs = [RGB[None], None, None, None, MAP[None], PERSPECTIVE[:1]]
    ours, back = preprocess(backend, inputs, size=[70, 90], origin="edges", **pose)
    points = Transform(back[0], origin="edges").to_frame(
        np.dstack(np.meshgrid(range(90), range(70))) + 0.5
    )
    raw = tenon.image.to_raw_frame(points.reshape(-1, 2), (400, 600), points=MAP, **pose) - 0.5

    places = upright(np.dstack(np.meshgrid(range(600), range(400))), turns, mirror)
    origin = places[0, 0]
    ideal = origin + (points.reshape(-1, 2) - 0.5) @ [places[0, 1] - origin, places[1, 0] - origin]
    rays = np.c_[(ideal - [300, 200]) / 500, np.ones(len(ideal))]
    seen, _ = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), CAMERA, LENS)
    assert frames.difference(raw, seen) < 1e-3
    theirs = cv2.remap(RGB.astype(np.float32), raw.reshape(70, 90, 2), None, cv2.INTER_LINEAR)
    assert frames.difference(ours, theirs) < 0.05


def test_no_matrices(backend):
    settings = {"from": "rgb", "size": [8, 9], "origin": "edges"}
    op = tenon.Op("Preprocess", settings, tenon.Context(backend=backend))
    outputs = op.run(RGB[None], *[None] * 4, PERSPECTIVE[:0], output_count=2)
    assert [output.shape for output in outputs] == [(0, 3, 8, 9), (0, 3, 3)]


@pytest.mark.parametrize(
    ("settings", "matrices", "message"),
    [
        ({}, AFFINE, "need the attribute 'origin'"),
        ({"origin": "edges", "antialias": 1}, AFFINE, "without antialias"),
        ({"origin": "edges"}, AFFINE[0], r"must be \(N, 2, 3\) or"),
        ({"origin": "edges"}, AFFINE * np.float32([[[1]], [[np.nan]]]), "matrix 1 must be finite"),
    ],
)
def test_refusals_write_nothing(backend, settings, matrices, message):
    settings = {"from": "rgb", "size": [4, 4], **settings}
    op = tenon.Op("Preprocess", settings, tenon.Context(backend=backend))
    batch = np.full((2, 3, 4, 4), 7, np.float32)
    with pytest.raises(TenonError, match=message):
        op.bind([RGB[None], *[None] * 4, matrices], [batch])()
    assert (batch == 7).all()
