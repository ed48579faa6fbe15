"""Ordinary inputs that other libraries got wrong, each on every backend and through a model."""

import numpy as np
import pytest
from onnx import helper

from tenon import Backend, Context
from tests.onnx.graphs import model_of, runner_of

F32, I64 = np.float32, np.int64
INFINITY, NAN = float("inf"), float("nan")


def case(kind, name, inputs, expected, **attributes):
    return pytest.param(name, inputs, attributes, np.asarray(expected), id=f"{kind}: {name}")


def ones(*shape):
    return np.ones(shape, F32)


def counting(*shape, start=0):
    return np.arange(start, start + np.prod(shape), dtype=F32).reshape(shape)


def taps_inside(length, taps):
    """For each output of a convolution of ones, how many of those taps lie in the image."""
    counts = [sum(0 <= position + tap < length for tap in taps) for position in range(length)]
    return np.outer(counts, counts)[None, None]


LARGE_MEAN = F32([[[1e6, 1e6 + 2, 1e6 + 2, 1e6]]])
STANDARD = [[[-1, 1, 1, -1]]]
CASES = [
    case(
        "ties",
        "Resize",
        [counting(1, 1, 1, 4), None, F32([1, 1, 1, 2])],
        [[[[0, 0, 0, 1, 1, 2, 2, 3]]]],
        nearest_mode="floor",
    ),
    case(
        "ceil_mode",
        "AveragePool",
        [counting(1, 1, 5, start=1)],
        [[[1.5, 3.5, 5]]],
        kernel_shape=[2],
        strides=[2],
        ceil_mode=1,
        count_include_pad=1,
    ),
    case(
        "ceil_mode",
        "MaxPool",
        [counting(1, 1, 17, 17)],
        counting(1, 1, 17, 17)[..., ::2, ::2],
        kernel_shape=[2, 2],
        strides=[2, 2],
        pads=[1] * 4,
        ceil_mode=1,
    ),
    case(
        "auto_pad",
        "Conv",
        [ones(1, 1, 16, 16), ones(1, 1, 3, 3)],
        taps_inside(16, [-2, 0, 2]),
        dilations=[2, 2],
        auto_pad="SAME_UPPER",
    ),
    case(
        "auto_pad",
        "ConvTranspose",
        [ones(1, 1, 3, 3), ones(1, 1, 3, 3)],
        np.outer([1, 2, 1, 2, 1, 1], [1, 2, 1, 2, 1, 1])[None, None],
        strides=[2, 2],
        output_padding=[1, 1],
        auto_pad="SAME_UPPER",
    ),
    *(
        case(
            mode,
            "Resize",
            [counting(5), F32([0, 1]), F32([0.5])],
            [0, 4],
            mode="linear",
            coordinate_transformation_mode=mode,
        )
        for mode in ("align_corners", "tf_crop_and_resize")
    ),
    case(
        "output_shape",
        "MaxUnpool",
        [F32([[[[7]]]]), I64([[[[3]]]]), I64([1, 1, 3, 3])],
        [[[[0, 0, 0], [7, 0, 0], [0, 0, 0]]]],
        kernel_shape=[2, 2],
        strides=[2, 2],
    ),
    case(
        "after ceil_mode",
        "MaxUnpool",
        [F32([[[5, 7]]]), I64([[[1, 2]]]), I64([1, 1, 3])],
        [[[0, 5, 7]]],
        kernel_shape=[2],
        strides=[2],
    ),
    case(
        "causal cache",
        "Attention",
        [0 * ones(1, 1, 1, 1), ones(1, 1, 4, 1), counting(1, 1, 4, 1), None, None, None, I64([3])],
        [[[[1]]]],
        is_causal=1,
    ),
    case(
        "window",
        "Attention",
        [0 * ones(1, 1, 4, 1), ones(1, 1, 4, 1), counting(1, 1, 4, 1)],
        [[[[0], [0.5], [1.5], [2.5]]]],
        is_causal=1,
        left_window_size=1,
    ),
    case("coefficients", "HammingWindow", [np.array(4)], [0.08, 0.54, 1, 0.54]),
    case("beta 0", "Gemm", [ones(1, 2), ones(2, 2), F32([NAN, INFINITY])], [[2, 2]], beta=0.0),
    case("beta 0", "Gemm", [ones(2, 2), ones(2, 1), NAN * ones(2, 1)], [[2], [2]], beta=0.0),
    case("overflow", "ReduceMean", [np.float64([1.5e308, 1.7e308])], [1.6e308]),
    case("overflow", "ReduceL2", [np.float64([3e200, 4e200])], [5e200]),
    case("specials", "LpPool", [F32([[[INFINITY, 1]]])], [[[INFINITY]]], kernel_shape=[2]),
    case(
        "specials",
        "RoiAlign",
        [F32([[[[1, NAN], [2, 3]]]]), F32([[0, 0, 2, 2]]), I64([0])],
        [[[[NAN]]]],
        mode="max",
    ),
    case(
        "specials",
        "MaxRoiPool",
        [F32([[[[1, NAN, 2, 3]]]]), F32([[0, 0, 0, 3, 0]])],
        [[[[NAN, 3]]]],
        pooled_shape=[1, 2],
    ),
    case(
        "empty threshold",
        "NonMaxSuppression",
        [F32([[[0, 0, 1, 1]]]), ones(1, 1, 1), I64([1]), ones(0), ones(0)],
        [[0, 0, 0]],
    ),
    case("empty", "ReduceMax", [ones(0, 4), I64([1])], np.zeros(0), keepdims=0),
    case("empty", "Conv", [ones(0, 2, 3, 3), ones(4, 2, 3, 3)], np.zeros((0, 4, 1, 1))),
    case("empty", "MatMul", [ones(0, 4), ones(4, 3)], np.zeros((0, 3))),
    case("empty", "MatMul", [ones(2, 0), ones(0, 3)], np.zeros((2, 3))),
    case("backwards", "Slice", [counting(10), *map(I64, ([9], [0], [0], [-3]))], [9, 6, 3]),
    case(
        "sentinel",
        "Slice",
        [counting(3), *map(I64, ([2**63 - 1], [-(2**63)], [0], [-1]))],
        [2, 1, 0],
    ),
    case(
        "negative",
        "GatherElements",
        [counting(3, 4), np.full((3, 4), -1)],
        np.repeat([[3], [7], [11]], 4, axis=1),
        axis=1,
    ),
    case("crop", "Pad", [counting(4, start=1), I64([-1, -1])], [2, 3]),
    case("past the axis", "Pad", [counting(2), I64([3, 2])], [1, 0, 1, 0, 1, 0, 1], mode="reflect"),
    case(
        "border",
        "GridSample",
        [counting(1, 1, 4, 4) ** 2, F32([[[[1.1, 1.1]]]])],
        [[[[231.302]]]],
        mode="cubic",
        padding_mode="border",
    ),
    case("cancellation", "LayerNormalization", [LARGE_MEAN, ones(4)], STANDARD, epsilon=0.0),
    case(
        "cancellation",
        "InstanceNormalization",
        [LARGE_MEAN, ones(1), F32([0])],
        STANDARD,
        epsilon=0.0,
    ),
    case("cancellation", "MeanVarianceNormalization", [LARGE_MEAN], STANDARD, axes=[2]),
    case("specials", "Sqrt", [F32([INFINITY])], [INFINITY]),
    case("specials", "Sigmoid", [F32([5e29, -5e29])], [1, 0]),
    case("specials", "Exp", [F32([NAN])], [NAN]),
    case("specials", "Relu", [F32([NAN])], [NAN]),
    case(
        "exact sums",
        "MatMulInteger",
        [np.full((1, 512), 255, np.uint8), np.tile(np.int8([-128, 127]), (512, 1))],
        [[-255 * 128 * 512, 255 * 127 * 512]],
    ),
    case(
        "exact sums",
        "ConvInteger",
        [np.full((1, 8, 3, 3), 255, np.uint8), np.full((1, 8, 3, 3), 127, np.int8)],
        [[[[255 * 127 * 72]]]],
    ),
]


@pytest.mark.parametrize("backend", Backend, ids=lambda backend: backend.name)
@pytest.mark.parametrize(("name", "inputs", "attributes", "expected"), CASES)
def test_gives_the_right_result(name, inputs, attributes, expected, backend):
    names = [f"x{i}" if x is not None else "" for i, x in enumerate(inputs)]
    constants = {name: x for name, x in zip(names, inputs, strict=True) if name}
    feed = {"x0": constants.pop("x0")}
    node = helper.make_node(name, names, ["y"], **attributes)
    model = model_of([node], feed, constants, opset=29)
    (ours,) = runner_of(model, Context(backend=backend)).run_list(feed)
    assert ours.shape == expected.shape
    np.testing.assert_allclose(ours, expected, rtol=0 if ours.dtype.kind == "i" else 2e-6)
