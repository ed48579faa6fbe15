"""Remap, the warps and the maps against OpenCV: the rows of the table in docs/images.md."""

import cv2
import numpy as np
import pytest

import tenon
from tenon import Backend, TenonError
from tests.models import samples

FLAGS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}
BORDERS = {
    "replicate": cv2.BORDER_REPLICATE,
    "constant": cv2.BORDER_CONSTANT,
    "reflect": cv2.BORDER_REFLECT,
    "reflect_101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}
WIDTH, HEIGHT = 300, 140
CAMERA = np.array([[250.0, 0, 155], [0, 240, 66], [0, 0, 1]])
NEW_CAMERA = np.array([[200.0, 0, 150], [0, 205, 70], [0, 0, 1]])
ROTATION = cv2.Rodrigues(np.array([0.02, -0.05, 0.03]))[0]
PINHOLE = np.array([-30, 10, 0.1, -0.2, 2, 5, -1, 0.4, 0.3, -0.1, 0.2, 0.1, 2, -3]) / 100
WARPS = {
    "WarpAffine": (cv2.warpAffine, [[0.9, 0.3, -12.5], [-0.25, 1.1, 30.25]]),
    "WarpPerspective": (cv2.warpPerspective, [[0.9, 0.2, -8], [-0.1, 1.1, 12], [4e-4, -7e-4, 1]]),
}


@pytest.fixture(params=[Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"])
def run(request):
    """Runs an operator on one image, and checks that the backend's own algorithm did."""

    def run_on_backend(name, *inputs, **attributes):
        op = tenon.Op(name, attributes, tenon.Context(backend=request.param))
        (output,) = op.run(*(x[None] for x in inputs))
        assert op.step().algorithm.split(".")[0] == request.param.name.lower()
        assert op.step().copied_bytes == 0 or attributes.get("border") == "transparent"
        return output[0]

    return run_on_backend


def photograph(channels=3, dtype=np.uint8):
    rgb = np.array(samples.photograph("astronaut.png"))[40 : 40 + HEIGHT, 100 : 100 + WIDTH]
    return np.dstack([rgb, rgb[::-1, :, 0]])[..., :channels].astype(dtype)


def points(margin):
    low, high = -margin, np.array([WIDTH - 1, HEIGHT - 1]) + margin
    return np.random.default_rng(1).uniform(low, high, (50, 271, 2)).astype(np.float32)


def undistort_map(*inputs, **attributes):
    return tenon.Op("UndistortMap", {"size": [HEIGHT, WIDTH], **attributes}).run(*inputs)[0][0]


def largest_difference(ours, theirs):
    return np.abs(ours.astype(np.float64) - theirs.reshape(ours.shape)).max()


@pytest.mark.parametrize("interpolation", FLAGS)
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_remap(run, interpolation, border, channels, dtype):
    image, xy, value = photograph(channels, dtype), points(20), [9.0, 200.0, 31.0, 77.0][:channels]
    ours = run("Remap", image, xy, interpolation=interpolation, border=border, border_value=value)
    theirs = cv2.remap(image, xy, None, FLAGS[interpolation], None, BORDERS[border], value)
    # In last places of 255, which are 1.5e-5: a few for four products, and more for sixteen.
    rounding = {"nearest": 0, "linear": 5e-5, "cubic": 3e-4}[interpolation]
    assert largest_difference(ours, theirs) <= (rounding if dtype == np.float32 else rounding > 0)


def test_default_borders_differ(run):
    image, xy = photograph(), points(20)
    theirs = cv2.remap(image, xy, None, cv2.INTER_LINEAR)
    assert largest_difference(run("Remap", image, xy, border="constant"), theirs) <= 1
    assert largest_difference(run("Remap", image, xy), theirs) > 100


def test_opencv_snaps_points_at_other_channel_counts(run):
    image, xy = photograph(2, np.float32), points(0)
    theirs = cv2.remap(image, xy, None, cv2.INTER_LINEAR)
    assert largest_difference(run("Remap", image, np.round(xy * 32) / 32), theirs) < 1e-4
    assert largest_difference(run("Remap", image, xy), theirs) > 1


def test_one_border_value_fills_only_opencvs_first_channel(run):
    image, xy = photograph(), np.full((2, 2, 2), -9, np.float32)
    theirs = cv2.remap(image, xy, None, cv2.INTER_LINEAR, borderValue=50)
    assert (run("Remap", image, xy, border="constant", border_value=[50.0, 0, 0]) == theirs).all()
    assert (run("Remap", image, xy, border="constant", border_value=[50.0]) == 50).all()


def test_transparent_border(run):
    image, xy = photograph(), points(20)
    canvas = np.full((*xy.shape[:2], 3), 123, np.uint8)
    ours = run("Remap", image, xy, canvas, border="transparent")
    theirs = cv2.remap(image, xy, None, cv2.INTER_LINEAR, canvas.copy(), cv2.BORDER_TRANSPARENT)
    clear = (np.minimum(np.abs(xy), np.abs(xy - [WIDTH - 1, HEIGHT - 1])) > 1).all(axis=-1)
    assert largest_difference(ours[clear], theirs[clear]) <= 1


def test_separate_planes(run):
    image, (x, y) = photograph(), points(3).transpose(2, 0, 1).copy()
    (xy,) = tenon.Op("JoinMap").run(x, y)
    ours = run("Remap", image, xy[0], border="constant")
    assert largest_difference(ours, cv2.remap(image, x, y, cv2.INTER_LINEAR)) <= 1


@pytest.mark.parametrize("name", WARPS)
@pytest.mark.parametrize("inverse_map", [False, True])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_warp(run, name, inverse_map, channels):
    warp, matrix = WARPS[name][0], np.float32(WARPS[name][1])
    image, flags = photograph(channels), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP * inverse_map
    ours = run(name, image, matrix, size=[170, 280], invert=int(not inverse_map), border="constant")
    assert largest_difference(ours, warp(image, matrix, (280, 170), flags=flags)) <= 1


def test_only_opencv_takes_a_singular_matrix(run):
    matrix = np.float32([[1, 2, 3], [2, 4, 6], [0, 0, 1]])
    assert cv2.warpPerspective(photograph(), matrix, (8, 4)).shape == (4, 8, 3)
    with pytest.raises(TenonError, match="singular"):
        run("WarpPerspective", photograph(), matrix, size=[4, 8], invert=1)


@pytest.mark.parametrize("count", [4, 5, 8, 12, 14])
@pytest.mark.parametrize("rotation", [None, ROTATION], ids=["straight", "rotated"])
def test_pinhole_map(count, rotation):
    coefficients = PINHOLE[None, :count]
    theirs, _ = cv2.initUndistortRectifyMap(
        CAMERA, coefficients, rotation, NEW_CAMERA, (WIDTH, HEIGHT), cv2.CV_32FC2
    )
    ours = undistort_map(CAMERA, coefficients, NEW_CAMERA, rotation)
    assert largest_difference(ours, theirs) < 1e-4  # Three last places of a coordinate.


@pytest.mark.parametrize("rotation", [np.eye(3), ROTATION], ids=["straight", "rotated"])
def test_fisheye_map(rotation):
    coefficients = np.array([[-0.04], [0.01], [-0.003], [0.0005]])
    planes = cv2.fisheye.initUndistortRectifyMap(
        CAMERA, coefficients, rotation, NEW_CAMERA, (WIDTH, HEIGHT), cv2.CV_32FC1
    )
    ours = undistort_map(CAMERA, coefficients, NEW_CAMERA, rotation, model="fisheye")
    assert largest_difference(ours, np.dstack(planes)) < 1e-4


def test_undistort(run):
    image, xy = photograph(), undistort_map(CAMERA, PINHOLE[:5])
    theirs = cv2.undistort(image, CAMERA, PINHOLE[:5])
    snapped = np.round(xy * 32) / 32
    assert largest_difference(run("Remap", image, snapped, border="constant"), theirs) <= 1
    # Half a step, on each axis, across a jump of 255.
    assert largest_difference(run("Remap", image, xy, border="constant"), theirs) <= 8
