"""ONNX Runtime's attention operators, against ONNX Runtime."""

import numpy as np
import pytest
from onnx import TensorProto

from tenon import TenonError
from tests.onnx.graphs import onnx_runtime_outputs
from tests.onnx.microsoft import F32, I8, I32, RANDOM, U8, Graph, codes, kernels, reals, scales

BATCH, QUERIES, HEADS, SIZE = 2, 5, 3, 4
WIDTH = HEADS * SIZE
LOWEST = float(np.finfo(F32).min)
MASKS = ["none", "ends", "ends_and_starts", "offsets", "by_key", "by_query", "one"]


def mask_of(g, form, keys, queries=QUERIES):
    """Every query sees key 1, or key 0 where the form cannot hide it."""
    flags = RANDOM.integers(-1, 3, (BATCH, queries, keys))
    flags[..., :2] = 1
    values = {
        "none": None,
        "ends": [keys + 3, 2],
        "ends_and_starts": [keys - 1, keys, 0, 1],
        "offsets": [2, keys, 0, 5, 10, 0, 5, 10],
        "by_key": flags[:, 0],
        "by_query": flags,
        "one": [[0]],
    }[form]
    return None if values is None else g.input(np.array(values, I32))


def projection(g, width=3 * WIDTH):
    return g.input(reals(BATCH, QUERIES, 7)), reals(7, width), reals(width)


@pytest.mark.parametrize("causal", [0, 1])
@pytest.mark.parametrize("past", [None, 0, 3])
@pytest.mark.parametrize("form", MASKS)
def test_attention(form, past, causal):
    g = Graph()
    mask = mask_of(g, form, QUERIES + (past or 0))
    cache = None if past is None else g.input(reals(2, BATCH, HEADS, past, SIZE))
    outputs = g.many(
        2, ".Attention", *projection(g), mask, cache, num_heads=HEADS, unidirectional=causal
    )
    assert kernels(g.check(*outputs))[:2] == ["gemm", "attention"]


@pytest.mark.parametrize("causal", [0, 1])
@pytest.mark.parametrize("bias", [(BATCH, HEADS), (1, HEADS), (BATCH, 1)])
def test_attention_with_a_bias_a_scale_and_narrower_values(bias, causal):
    g = Graph()
    operands = *projection(g, 2 * WIDTH + 6), mask_of(g, "by_key", QUERIES), None
    options = {"qkv_hidden_sizes": [WIDTH, WIDTH, 6], "scale": 0.7, "mask_filter_value": -2.0}
    added = g.input(reals(*bias, QUERIES, QUERIES))
    y = g.op(".Attention", *operands, added, num_heads=HEADS, unidirectional=causal, **options)
    assert "attention" in kernels(g.check(y))


@pytest.mark.parametrize("padding", [LOWEST, -3.0])
def test_a_causal_query_that_sees_only_padding(padding):
    g = Graph()
    mask = g.input(np.array([[0, 0, 1, 1, 1], [0, 1, 1, 0, 1]], I32))
    options = {"num_heads": HEADS, "unidirectional": 1, "mask_filter_value": padding}
    g.check(g.op(".Attention", *projection(g), mask, **options))


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("dtype", [U8, I8])
def test_quantised_attention(dtype, by_column):
    g = Graph()
    each = [3 * WIDTH] if by_column else []
    inputs = g.input(codes(U8, BATCH, QUERIES, 7)), codes(dtype, 7, 3 * WIDTH), reals(3 * WIDTH)
    terms = g.input(scales() / 4), scales(*each) / 2, mask_of(g, "ends", 8)
    zeros = g.input(U8(120)), codes(dtype, *each)
    past = g.input(reals(2, BATCH, HEADS, 3, SIZE))
    outputs = g.many(2, ".QAttention", *inputs, *terms, *zeros, past, num_heads=HEADS)
    assert kernels(g.check(*outputs))[:2] == ["integer_matmul", "attention"]


def heads(g, keys, *, split=False):
    shapes = [(BATCH, HEADS, keys, SIZE)] * 2 if split else [(BATCH, keys, n) for n in (WIDTH, 6)]
    operands = [g.input(reals(*shape)) for shape in [(BATCH, QUERIES, WIDTH), *shapes]]
    return *operands, reals(2 * WIDTH + (WIDTH if split else 6))


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("form", ["none", "ends", "offsets", "by_key", "by_query"])
def test_cross_attention(form, split, outputs):
    g = Graph()
    operands = *heads(g, 7, split=split), mask_of(g, form, 7), g.input(reals(1, HEADS, QUERIES, 7))
    results = g.many(outputs, ".MultiHeadAttention", *operands, num_heads=HEADS)
    assert "attention" in kernels(g.check(*results))


@pytest.mark.parametrize("causal", [0, 1])
@pytest.mark.parametrize("queries", [1, 4])
@pytest.mark.parametrize("form", ["none", "by_key"])
def test_multi_head_attention_with_a_cache_and_its_scores(form, queries, causal):
    g = Graph()
    qkv = [g.input(reals(BATCH, queries, WIDTH)) for _ in range(3)]
    past = [g.input(reals(BATCH, HEADS, 3, SIZE)) for _ in range(2)]
    operands = *qkv, reals(3 * WIDTH), mask_of(g, form, 3 + queries, queries), None, *past
    outputs = g.many(4, ".MultiHeadAttention", *operands, num_heads=HEADS, unidirectional=causal)
    expected = onnx_runtime_outputs(g.model(outputs, {outputs[3]: TensorProto.FLOAT}), g.feed)
    assert "attention" in kernels(g.check(*outputs, expected=expected))


@pytest.mark.parametrize("queries", [1, 3])
def test_causal_attention_with_more_keys_than_queries(queries):
    g = Graph()
    qkv = [g.input(reals(BATCH, length, WIDTH)) for length in (queries, 6, 6)]
    g.check(g.op(".MultiHeadAttention", *qkv, num_heads=HEADS, unidirectional=1, scale=2.0))


@pytest.mark.parametrize("packed", [2, 3])
def test_packed_operands_mean_what_separate_ones_do(packed):
    """ONNX Runtime has no CPU kernel for them."""
    g, qkv, bias = Graph(), reals(BATCH, QUERIES, HEADS, 3, SIZE), reals(3 * WIDTH)
    apart = [g.input(qkv[..., i, :].reshape(BATCH, QUERIES, WIDTH)) for i in range(3)]
    expected = g.theirs(g.op(".MultiHeadAttention", *apart, bias, num_heads=HEADS))
    operands = [*apart[: 3 - packed], g.input(qkv[..., 3 - packed :, :].copy()), None, None][:3]
    g.check(g.op(".MultiHeadAttention", *operands, bias, num_heads=HEADS), expected=expected)


@pytest.mark.parametrize(
    ("mask", "options", "message"),
    [
        ([1, 2, 3], {}, r"mask must have shape .* got \[3\]"),
        ([1, 2], {"do_rotary": 1}, "'do_rotary' is not supported"),
        ([1, 2], {"num_heads": 5}, "must be positive and divide"),
        ([1, 2], {"qkv_hidden_sizes": [1, 2]}, r"'split' .*\[2\]"),
    ],
)
def test_attention_names_what_is_wrong(mask, options, message):
    g = Graph()
    y = g.op(".Attention", *projection(g), np.array(mask, I32), **{"num_heads": HEADS} | options)
    with pytest.raises(TenonError, match=message):
        g.ours(y)


@pytest.mark.parametrize("interleaved", [0, 1])
@pytest.mark.parametrize("positions", [[2], [[4, 0, 1], [7, 7, 2]]])
@pytest.mark.parametrize("shape", [(BATCH, 3, HEADS * 8), (BATCH, HEADS, 3, 8)])
@pytest.mark.parametrize(
    "options", [{}, {"num_heads": HEADS}, {"num_heads": HEADS, "rotary_embedding_dim": 4}]
)
def test_rotary_embedding(options, shape, positions, interleaved):
    g, pairs = Graph(), options.get("rotary_embedding_dim", 8) // 2
    operands = g.input(reals(*shape)), g.input(np.array(positions)), *reals(2, 9, pairs)
    steps = g.check(g.op(".RotaryEmbedding", *operands, interleaved=interleaved, **options))
    assert kernels(steps) == ["rotary"]


@pytest.mark.parametrize(
    ("bidirectional", "buckets"),
    [
        # T5's bucket, out of 32, for a key that is so far after the query.
        (1, {0: 0, -7: 7, -11: 8, -12: 9, -50: 13, -139: 15, 1: 17, 8: 24, 23: 27, 139: 31}),
        (0, {0: 0, 5: 0, -15: 15, -18: 16, -19: 17, -50: 24, -112: 30, -113: 31, -139: 31}),
    ],
)
def test_relative_position_bias(bidirectional, buckets):
    """ONNX Runtime has no CPU kernel for it."""
    g, table = Graph(), reals(HEADS, 32)
    length, options = (
        g.input(np.int64(140)),
        {"max_distance": 128, "is_bidirectional": bidirectional},
    )
    (bias,) = g.ours(
        g.op(".RelativePositionBias", table.reshape(32, HEADS), length, length, **options)
    )
    assert bias.shape == (1, HEADS, 140, 140)
    for distance, bucket in buckets.items():
        assert (np.diagonal(bias[0], distance, 1, 2) == table[:, [bucket]]).all(), distance
