"""ONNX Runtime's fused layers and normalisations: their values, and that they fuse again."""

import numpy as np
import pytest

from tenon import TenonError
from tests.onnx.microsoft import F32, I32, RANDOM, U8, Graph, codes, kernels, reals, scales


def product(g, columns=6):
    return g.op("MatMul", g.input(reals(2, 3, 9)), reals(9, columns))


@pytest.mark.parametrize(
    ("op", "has_bias"), [("Gelu", 0), ("BiasGelu", 1), ("FastGelu", 0), ("FastGelu", 1)]
)
def test_gelu_joins_the_product_before_it(op, has_bias):
    g = Graph()
    assert kernels(g.check(g.op(f".{op}", product(g), *reals(has_bias, 6)))) == ["gemm"]


@pytest.mark.parametrize("options", [{}, {"alpha": 1.0}])
def test_quick_gelu(options):
    g = Graph()
    assert kernels(g.check(g.op(".QuickGelu", product(g), **options))) == ["gemm"]


@pytest.mark.parametrize("has_sum", [False, True])
@pytest.mark.parametrize(
    ("activation", "values"),
    [
        (None, None),
        ("Relu", None),
        ("Sigmoid", None),
        ("Tanh", None),
        ("HardSwish", None),
        ("LeakyRelu", [0.2]),
        ("Clip", [-0.5, 0.75]),
        ("HardSigmoid", [0.3, 0.4]),
    ],
)
def test_fused_conv(activation, values, has_sum):
    g = Graph()
    operands = g.input(reals(2, 4, 6, 6)), reals(16, 4, 3, 3), reals(16)
    residual = g.input(reals(2, 16, 3, 3)) if has_sum else None
    options = {"activation": activation, "activation_params": values, "strides": [2, 2]}
    steps = g.check(g.op(".FusedConv", *operands, residual, pads=[1] * 4, **options))
    assert kernels(steps) == ["conv"]


def test_fused_conv_counts_its_parameters():
    g = Graph()
    y = g.op(".FusedConv", g.input(reals(1, 1, 3)), reals(1, 1, 1), activation="Clip")
    with pytest.raises(TenonError, match="must have 2 values for Clip, got 0"):
        g.ours(y)


@pytest.mark.parametrize(
    ("activation", "names"),
    [
        ("Relu", []),
        ("Sigmoid", []),
        ("LeakyRelu", ["alpha"]),
        ("HardSigmoid", ["alpha", "beta"]),
        ("Tanh", []),
        ("Softplus", []),
        ("Softsign", []),
        ("Celu", ["alpha"]),
        ("Elu", ["alpha"]),
        ("ThresholdedRelu", ["alpha"]),
        ("Selu", ["alpha", "gamma"]),
        ("ScaledTanh", ["alpha", "beta"]),
        ("ParametricSoftplus", ["alpha", "beta"]),
    ],
)
def test_fused_gemm(activation, names):
    g = Graph()
    options = {f"activation_{name}": value for name, value in zip(names, (0.3, 0.6), strict=False)}
    options |= {"activation": activation, "transB": 1}
    steps = g.check(g.op(".FusedGemm", g.input(reals(3, 9)), reals(6, 9), reals(6), **options))
    # A function with a leap does not join a sum, whose last places vary.
    assert kernels(steps) == ["gemm", *["unary"] * (activation == "ThresholdedRelu")]
    scaled = {"transA": 1, "alpha": 0.5, "beta": 2.0}
    g.check(g.op(".FusedGemm", g.input(reals(9, 3)), reals(6, 9), reals(6), **options, **scaled))


@pytest.mark.parametrize("batch", ["", "A", "B", "AB"])
@pytest.mark.parametrize("transposed", ["", "A", "B", "AB"])
def test_fused_matmul(transposed, batch):
    g, operands = Graph(), []
    for letter, matrix in (("A", [4, 5]), ("B", [5, 6])):
        rows, columns = matrix[::-1] if letter in transposed else matrix
        shape = (rows, 2, 3, columns) if letter in batch else (2, 3, rows, columns)
        operands.append(g.input(reals(*shape)))
    options = {f"trans{x}": 1 for x in transposed} | {f"transBatch{x}": 1 for x in batch}
    g.check(g.op(".FusedMatMul", *operands, alpha=0.3, **options))


def test_transposing_leaves_a_vector_and_packs_a_constant():
    g = Graph()
    y = g.op(".TransposeMatMul", g.input(reals(5)), reals(6, 5), transA=1, transB=1)
    assert kernels(g.check(y)) == ["gemm"]


def test_attention_fuses_around_a_fused_matmul():
    g = Graph()
    q, k, v = (g.input(reals(2, 3, 5, 4)) for _ in range(3))
    scores = g.op(
        "Add", g.op(".FusedMatMul", q, k, transB=1, alpha=0.5), g.input(reals(2, 1, 1, 5))
    )
    assert kernels(g.check(g.op("MatMul", g.op("Softmax", scores), v))) == ["fused_attention"]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("skip", [(2, 3, 6), (1, 3, 6), (3, 6)])
def test_skip_layer_normalization_gives_its_sum_back_to_the_product(skip, order):
    g = Graph()
    summands = [product(g), g.input(reals(*skip))][:: order if skip == (2, 3, 6) else 1]
    outputs = g.many(4, ".SkipLayerNormalization", *summands, *reals(3, 6), epsilon=0.1)
    assert kernels(g.check(*outputs)) == ["gemm", "layer_norm"]
    assert kernels(g.check(outputs[0])) == ["gemm", "layer_norm"]


@pytest.mark.parametrize("op", [".SkipLayerNormalization", ".SkipSimplifiedLayerNormalization"])
@pytest.mark.parametrize("terms", [1, 2])
@pytest.mark.parametrize(("dtype", "tolerance"), [(F32, 1e-5), (np.float16, 2**-9)])
def test_skip_normalisations(op, terms, dtype, tolerance):
    g = Graph()
    summands = [g.input(reals(2, 3, 6).astype(dtype)) for _ in range(2)]
    outputs = g.many(4, op, *summands, *reals(terms, 6).astype(dtype))
    steps = g.check(*outputs, tolerance=tolerance)
    assert {"layer_norm", "reduce"} & set(kernels(steps))


@pytest.mark.parametrize("axis", [-1, -2, 0, 2])
def test_simplified_layer_normalization(axis):
    g, x = Graph(), reals(2, 3, 6)
    operands = g.input(x), reals(*x.shape[axis:])
    steps = g.check(*g.many(2, "SimplifiedLayerNormalization", *operands, axis=axis, epsilon=0.1))
    assert "reduce" in kernels(steps)


def test_squares_of_halves_do_not_overflow():
    g = Graph()
    x = g.input(np.array([[600, 1, -2, 3]], np.float16))
    g.check(g.op("SimplifiedLayerNormalization", x, np.ones(4, np.float16)), tolerance=2**-10)


def ids(g, count, rows=2):
    return g.input(RANDOM.integers(0, count, (rows, 5), I32))


@pytest.mark.parametrize("positions", [0, 1, 2])
@pytest.mark.parametrize("has_segments", [False, True])
@pytest.mark.parametrize("has_mask", [False, True])
def test_embed_layer_normalization(has_mask, has_segments, positions):
    g = Graph()
    segments, table = (ids(g, 2), reals(2, 6)) if has_segments else (None, None)
    operands = ids(g, 11), segments, reals(11, 6), reals(8, 6), table, *reals(2, 6)
    optional = ids(g, 3) if has_mask else None, ids(g, 8, positions) if positions else None
    assert "layer_norm" in kernels(
        g.check(*g.many(3, ".EmbedLayerNormalization", *operands, *optional))
    )


@pytest.mark.parametrize("has_segments", [False, True])
def test_quantised_embed_layer_normalization(has_segments):
    g = Graph()
    tables = [codes(U8, *shape) for shape in [(11, 6), (8, 6), (2, 6), (6,), (6,)]]
    terms = [tables, list(scales(5)), list(codes(U8, 5))]
    for each in terms:
        each[2] = each[2] if has_segments else None
    operands = (
        ids(g, 11),
        ids(g, 2) if has_segments else None,
        *tables,
        ids(g, 2),
        *terms[1],
        *terms[2],
    )
    assert "layer_norm" in kernels(g.check(*g.many(2, ".QEmbedLayerNormalization", *operands)))


# ONNX Runtime has no CPU kernel for the operators below, so it runs the nodes that they replace.


def test_bias_add_and_gemm_fast_gelu():
    g = Graph()
    x, weights, bias, skip = g.input(reals(2, 3, 9)), reals(9, 6), reals(6), g.input(reals(2, 3, 6))
    biased = g.op("Add", g.op("MatMul", x, weights), bias)
    gelu, total = g.theirs(g.op("Gelu", biased, approximate="tanh"), g.op("Add", biased, skip))
    assert kernels(g.check(g.op(".GemmFastGelu", x, weights, bias), expected=[gelu])) == ["gemm"]
    y = g.op(".BiasAdd", g.op("MatMul", x, weights), bias, skip)
    assert kernels(g.check(y, expected=[total])) == ["gemm"]


def test_bias_split_gelu():
    g = Graph()
    x, bias = product(g), reals(6)
    value, gate = g.many(2, "Split", g.op("Add", x, bias), axis=-1, num_outputs=2)
    expected = g.theirs(g.op("Mul", value, g.op("Gelu", gate)))
    g.check(g.op(".BiasSplitGelu", x, bias), expected=expected)


def test_nhwc_conv():
    g, x, weights, bias = Graph(), reals(2, 4, 6, 5), reals(16, 4, 3, 2), reals(16)
    (expected,) = g.theirs(g.op("Conv", g.input(x), weights, bias, strides=[2, 1]))
    x, weights, expected = (np.moveaxis(each, 1, -1).copy() for each in (x, weights, expected))
    steps = g.check(
        g.op(".NhwcConv", g.input(x), weights, bias, strides=[2, 1]), expected=[expected]
    )
    assert kernels(steps) == ["conv"]


def group_norm(x, gamma, beta, activation):
    g = Graph()
    y = g.op("GroupNormalization", g.input(x), gamma, beta, num_groups=2)
    return g.theirs(g.op("Mul", y, g.op("Sigmoid", y)) if activation else y)[0]


@pytest.mark.parametrize("activation", [0, 1])
@pytest.mark.parametrize("last", [0, 1])
def test_group_norm(last, activation):
    g, x, terms, axis = Graph(), reals(2, 6, 3, 4), reals(2, 6), -1 if last else 1
    options = {"groups": 2, "activation": activation, "channels_last": last}
    y = g.op(".GroupNorm", g.input(np.moveaxis(x, 1, axis).copy()), *terms, **options)
    g.check(y, expected=[np.moveaxis(group_norm(x, *terms, activation), 1, axis)])


@pytest.mark.parametrize("shape", [(2, 3, 4, 6), (2, 1, 1, 6), (2, 6)])
def test_skip_group_norm(shape):
    g, x, skip, (gamma, beta, bias) = Graph(), reals(2, 3, 4, 6), reals(*shape), reals(3, 6)
    total = x + bias + (skip[:, None, None] if skip.ndim == 2 else skip)
    y = np.moveaxis(group_norm(np.moveaxis(total, -1, 1).copy(), gamma, beta, 1), 1, -1)
    operands = g.input(x), gamma, beta, g.input(skip), bias
    g.check(*g.many(2, ".SkipGroupNorm", *operands, groups=2, activation=1), expected=[y, total])
