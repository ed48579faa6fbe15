"""MediaPipe's operators that LiteRT lacks, against their definitions in NumPy."""

import struct

import numpy as np
import pytest
from flatbuffers import flexbuffers

import tenon
from tests.tflite.cases.case import reals
from tests.tflite.litert import assert_agrees
from tests.tflite.writer import File


def run(name, inputs, settings=b"", outputs=1):
    graph = File().main
    results = [graph.tensor("float32") for _ in range(outputs)]
    graph.add(name, [graph.input("float32", x.shape) for x in inputs], results, settings)
    return list(
        tenon.Model(bytes(graph.give(*results).file)).run(graph.file.named(inputs)).values()
    )


def turn(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def matrix_of(linear, shift):
    matrix = np.eye(4, dtype=np.float32)
    matrix[:2, :2], matrix[:2, 3] = linear, shift
    return matrix[None]


@pytest.mark.parametrize(("target", "right"), [(0.0, 300), (1.1, 300), (0.4, 7)])
def test_crop_matrix(target, right):
    points, subset = reals(1, 400, 3, low=0, high=48), [3, 399, 40, 41, 7]
    settings = {"left_rotation_idx": 7, "right_rotation_idx": right, "subset_idxs": subset}
    settings |= {"scale_x": 1.5, "scale_y": 1.25, "output_width": 16, "output_height": 10}
    packed = flexbuffers.Dumps(settings | {"target_rotation_radians": target})
    x, y, _ = points[0, right] - points[0, 7]
    angle = target - np.arctan2(y, x)
    upright = points[0, subset, :2] @ turn(angle).T
    centre = turn(-angle) @ (upright.min(axis=0) + upright.max(axis=0)) / 2
    linear = turn(-angle) * np.ptp(upright, axis=0) * (1.5 / 16, 1.25 / 10)
    expected = matrix_of(linear, centre - linear @ (8, 5))
    assert_agrees(run("Landmarks2TransformMatrix", [points], packed), [expected])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_transformed_landmarks(dimensions):
    points, linear, shift = reals(1, 9, dimensions), reals(2, 2), reals(2)
    expected = points.copy()
    expected[..., :2] = points[..., :2] @ linear.T + shift
    assert_agrees(run("TransformLandmarks", [points, matrix_of(linear, shift)]), [expected])


def test_transformed_image_is_zero_past_the_outer_centres():
    image, linear, shift = reals(1, 7, 9, 4), turn(0.3) * 1.3, (0.2, -1.4)
    expected = np.zeros((1, 6, 8, 4), np.float32)
    for row, column in np.ndindex(6, 8):
        x, y = linear @ (column + 0.5, row + 0.5) + shift - 0.5
        if 0 <= x <= 8 and 0 <= y <= 6:
            down, across = ((1 - np.abs(np.arange(n) - at)).clip(0) for n, at in ((7, y), (9, x)))
            expected[0, row, column] = np.einsum("y,x,yxc", down, across, image[0])
    assert 0.2 < (expected == 0).mean() < 0.8
    packed = flexbuffers.Dumps({"output_height": 6, "output_width": 8})
    assert_agrees(
        run("TransformTensorBilinear", [image, matrix_of(linear, shift)], packed), [expected]
    )


def test_pool_indices_count_within_their_windows():
    image = np.array([[1, 9, 0, 0], [3, 4, 5, 0]], np.float32).reshape(1, 2, 4, 1)
    window = struct.pack("10i", 2, 2, 2, 2, 2, *[0] * 5)
    largest, indices = run("MaxPoolingWithArgmax2D", [image], window, outputs=2)
    assert largest.ravel().tolist() == [9, 5]
    np.testing.assert_allclose(indices.ravel(), [1.1, 2.1], rtol=1e-6)
