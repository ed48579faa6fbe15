"""ONNX Runtime's quantised operators in their rarer forms, against ONNX Runtime."""

import itertools

import ml_dtypes
import numpy as np
import pytest

from tenon import TenonError
from tests.onnx.microsoft import F32, I8, I32, RANDOM, U8, Graph, codes, kernels, reals, scales

UNIT = F32(1), U8(0)


def test_an_average_that_overhangs_divides_by_the_whole_kernel():
    g = Graph()
    options = {"kernel_shape": [3], "strides": [2], "ceil_mode": 1, "count_include_pad": 1}
    y = g.op(".QLinearAveragePool", g.input(np.full((1, 1, 6), 90, U8)), *UNIT, *UNIT, **options)
    assert g.ours(y)[0].tolist() == g.theirs(y)[0].tolist() == [[[90, 90, 60]]]


@pytest.mark.parametrize("last", [0, 1])
@pytest.mark.parametrize("ceil_mode", [0, 1])
@pytest.mark.parametrize("count_include_pad", [0, 1])
@pytest.mark.parametrize(
    "padding",
    [{"pads": pads} for pads in ([0, 0, 0, 0], [1, 0, 0, 2], [2, 1, 2, 1])]
    + [{"auto_pad": mode} for mode in ("VALID", "SAME_UPPER", "SAME_LOWER")],
    ids=str,
)
def test_average_pool(padding, count_include_pad, ceil_mode, last):
    g, outputs = Graph(), []
    options = {"count_include_pad": count_include_pad, "ceil_mode": ceil_mode, **padding}
    options |= {"kernel_shape": [3, 4], "channels_last": last}
    for side, strides in itertools.product((6, 7, 8), ([1, 2], [2, 3], [3, 4])):
        operands = g.input(codes(U8, 2, side, side, side)), F32(0.02), U8(9), F32(0.03), U8(20)
        outputs.append(g.op(".QLinearAveragePool", *operands, strides=strides, **options))
    assert "pool" in kernels(g.check(*outputs, tolerance=1))


@pytest.mark.parametrize("shape", [(2, 5, 3), (2, 5, 4, 3), (2, 5, 4, 2, 3)])
def test_global_average_pool_with_channels_last(shape):
    g = Graph()
    operands = g.input(codes(I8, *shape)), F32(0.02), I8(9), F32(0.01), I8(-3)
    g.check(g.op(".QLinearGlobalAveragePool", *operands, channels_last=1), tolerance=1)


def test_convolution_and_max_pool_with_channels_last():
    g = Graph()
    weights = codes(I8, 6, 4, 3, 3), scales(6), np.zeros(6, I8)
    operands = g.input(codes(U8, 2, 7, 6, 4)), F32(0.02), U8(99), *weights, F32(0.2), U8(120)
    y = g.op(".QLinearConv", *operands, np.arange(6, dtype=I32) * 99, channels_last=1, pads=[1] * 4)
    pooled = g.op(".NhwcMaxPool", y, kernel_shape=[2, 3], strides=[2, 2], ceil_mode=1)
    assert kernels(g.check(pooled, tolerance=1)) == ["integer_conv", "pool"]


@pytest.mark.parametrize(("steps", "expected"), [(256, 255), (255, 254), (100.9, 100)])
def test_softmax_gives_certainty_a_whole_number_of_steps(steps, expected):
    g = Graph()
    x = g.input(np.array([[255, 0]], U8))
    y = g.op(".QLinearSoftmax", x, *UNIT, F32(1 / steps), U8(0), opset=13)
    assert g.ours(y)[0].tolist() == g.theirs(y)[0].tolist() == [[expected, 0]]


@pytest.mark.parametrize("dtype", [U8, I8])
def test_elementwise_operators_on_every_code(dtype):
    g = Graph()
    x = g.input(np.arange(256).astype(dtype))
    first, second, result = ((F32(scale), codes(dtype)) for scale in (0.05, 0.02, 0.03))
    other = g.input(np.arange(256).astype(dtype)[:, None])
    outputs = [
        g.op(op, x, *first, other, *second, *result) for op in (".QLinearAdd", ".QLinearMul")
    ]
    outputs += [
        g.op(".QLinearLeakyRelu", x, *first, *result),
        g.op(".QLinearSigmoid", x, first[0], None, F32(1 / 200), None),
        g.op(".QLinearConcat", *result, x, *first, x, *result, axis=-1),
        g.op(".QLinearWhere", g.input(reals(256) > 0), x, *first, other, *result, *result),
    ]
    g.check(*outputs, tolerance=1)


@pytest.mark.parametrize("dtype", [U8, I8])
@pytest.mark.parametrize(
    ("left", "right"),
    [((2, 3, 9, 32), (2, 3, 32, 9)), ((2, 1, 130, 300), (3, 300, 141)), ((7,), (2, 7, 5))],
)
def test_products_of_two_activations(left, right, dtype):
    g = Graph()
    a, b = g.input(codes(dtype, *left)), g.input(codes(dtype, *right))
    (a_scale, b_scale), (a_zero, b_zero) = scales(2), codes(dtype, 2)
    result = F32(0.3), codes(dtype)
    for y, tolerance in (
        (g.op("MatMulInteger", a, b, a_zero, b_zero), 0),
        (g.op("QLinearMatMul", a, a_scale, a_zero, b, b_scale, b_zero, *result), 1),
        (g.op(".MatMulIntegerToFloat", a, b, a_scale, b_scale, a_zero, b_zero), 1e-5),
    ):
        assert kernels(g.check(y, tolerance=tolerance)) == ["integer_batch_matmul"]


def test_deep_sums_of_two_activations_are_exact():
    g, depth = Graph(), 33001
    a, b = g.input(np.full((1, depth), 255, U8)), g.input(np.full((depth, 1), -128, I8))
    y = g.op("MatMulInteger", a, b, None, I8(127))
    assert g.ours(y)[0].tolist() == [[-255 * 255 * depth]]
    assert kernels(g.check(y, expected=g.ours(y))) == ["integer_batch_matmul"]


def test_integer_product_to_f16():
    g = Graph()
    operands = g.input(codes(U8, 2, 5, 40)), codes(I8, 40, 9)
    terms = [each.astype(np.float16) for each in (scales(), scales(9), reals(9))]

    def product(a_scale, b_scale, bias):
        return g.op(".MatMulIntegerToFloat", *operands, a_scale, b_scale, U8(128), None, bias)

    (exact,) = g.theirs(product(*(each.astype(F32) for each in terms)))
    steps = g.check(product(*terms), expected=[exact.astype(np.float16)], tolerance=2**-6)
    assert "integer_matmul" in kernels(steps)


def blocks(g, *rest, **options):
    operands = g.input(reals(2, 3, 70)), codes(U8, 20, 3, 16), scales(60), *rest
    return g.op(".MatMulNBits", *operands, K=70, N=20, block_size=32, **options)


def test_quantised_products_take_back_their_bias():
    g = Graph()
    y = g.op(".BiasGelu", blocks(g, weight_prepacked=0), reals(20))
    assert kernels(g.check(y, tolerance=1e-4)) == ["matmul_nbits", "unary"]
    y = g.op(".DynamicQuantizeMatMul", g.input(reals(3, 40)), codes(I8, 40, 9), scales(9))
    steps = g.check(g.op(".BiasGelu", y, reals(9)), tolerance=1e-4)
    assert kernels(steps) == ["dynamic_quantize", "integer_matmul", "unary"]


@pytest.mark.parametrize("zeros", [None, reals(60, low=5, high=9)])
def test_blocks_by_group_index(zeros):
    g, groups = Graph(), RANDOM.permutation(np.arange(70, dtype=I32) // 32)
    assert kernels(g.check(blocks(g, zeros, groups, reals(20)), tolerance=1e-4)) == ["gemm"]


def test_packed_zero_points_follow_the_group_index():
    """ONNX Runtime 1.32 takes them all as 8 there, so it is given the same numbers as floats."""
    g, groups = Graph(), RANDOM.permutation(np.arange(70, dtype=I32) // 32)
    operands, zeros = (
        (g.input(reals(3, 70)), codes(U8, 20, 3, 16), scales(60)),
        codes(U8, 20, 4) % 16,
    )

    def product(points):
        return g.op(".MatMulNBits", *operands, points, groups, K=70, N=20, block_size=32)

    expected = g.theirs(product(zeros[:, :3].astype(F32)))
    y = product(zeros[:, ::2] | zeros[:, 1::2] << 4)
    assert kernels(g.check(y, expected=expected, tolerance=1e-4)) == ["gemm"]


def test_what_blocks_refuse():
    g = Graph()
    with pytest.raises(TenonError, match="'g_idx'"):
        g.ours(blocks(g, None, np.full(70, 3, I32)))
    with pytest.raises(TenonError, match="'weight_prepacked' must be 0"):
        g.ours(blocks(g, weight_prepacked=1))


@pytest.mark.parametrize("quant_type", [0, 1])
def test_bnb4(quant_type):
    g, options = Graph(), {"K": 37, "N": 21, "block_size": 64, "quant_type": quant_type}
    y = g.op(".MatMulBnb4", g.input(reals(2, 3, 37)), codes(U8, 389), reals(13), **options)
    assert kernels(g.check(g.op(".BiasGelu", y, reals(21)))) == ["gemm"]


@pytest.mark.parametrize("has_zeros", [False, True])
@pytest.mark.parametrize("dtype", [ml_dtypes.int4, ml_dtypes.uint4, I8, U8])
def test_weights_dequantised_by_block_stay_in_codes(dtype, has_zeros):
    g, limits = Graph(), ml_dtypes.iinfo(dtype)
    weights, zeros = (
        RANDOM.integers(limits.min, limits.max + 1, (n, 21)).astype(dtype) for n in (71, 3)
    )
    operands = weights, scales(3, 21) / 4, zeros if has_zeros else None
    matrix = g.op("DequantizeLinear", *operands, axis=0, block_size=32)
    y = g.op("Add", g.op("MatMul", g.input(reals(2, 3, 71)), matrix), reals(21))
    assert kernels(g.check(y)) == ["matmul_nbits"]
