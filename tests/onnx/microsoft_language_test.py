"""The operators of the language models that Microsoft publishes, against ONNX Runtime."""

import ml_dtypes
import numpy as np
import pytest

from tenon import TenonError
from tests.onnx.microsoft import F32, I32, U8, Graph, codes, kernels, reals, scales

HEADS, KEY_HEADS, SIZE = 6, 2, 32
CASES = {
    "a prompt": {"count": 7, "ends": [7, 7], "past": 0},
    "a padded prompt": {"count": 7, "ends": [7, 4], "past": 0},
    "a token": {"count": 1, "ends": [200, 31], "past": 199},
    "a chunk": {"count": 40, "ends": [150], "past": 110},
    "a token in a longer buffer": {"count": 1, "ends": [9, 12], "past": 20},
}
OPTIONS = [
    {},
    {"packed": True, "do_rotary": 1, "scale": 0.3},
    {"do_rotary": 1, "rotary_interleaved": 1, "pairs": 8},
    {"local_window_size": 5, "softcap": 2.0},
    {"smooth_softmax": 1},
    {"sinks": True, "bias": True},
    {"causal": 0},
    {"do_rotary": 1, "positions": True},
]


def attend(
    g,
    count,
    ends,
    past,
    *,
    packed=False,
    pairs=16,
    counts=None,
    new_keys=None,
    outputs=3,
    **options,
):
    batch, total = len(ends), max(ends)
    keys = count if new_keys is None else new_keys
    qkv = [reals(batch, count, HEADS * SIZE), *reals(2, batch, keys, KEY_HEADS * SIZE)]
    operands = [np.concatenate(qkv, 2), None, None] if packed else qkv
    operands += [
        *reals(2, batch, KEY_HEADS, past, SIZE),
        np.array(ends, I32) - 1,
        np.array(total, I32),
    ]
    operands += list(reals(2, 300, pairs)) if options.get("do_rotary") else [None] * 2
    optional = {
        "positions": np.tile(np.arange(count) + 3, (batch, 1)),
        "bias": reals(batch, 1, count, total),
        "sinks": reals(HEADS),
    }
    operands += [value if options.pop(name, False) else None for name, value in optional.items()]
    operands += [] if counts is None else [None] * 4 + [np.array(counts, I32)]
    names = [None if operand is None else g.input(operand) for operand in operands]
    return g.many(
        outputs, ".GroupQueryAttention", *names, num_heads=HEADS, kv_num_heads=KEY_HEADS, **options
    )


def check_defined_parts(g, outputs, counts, rows):
    """Padding, and the rows of a cache past its sample's end, are not specified."""
    expected = g.theirs(*outputs)
    ours = g.ours(*outputs)
    for sample, (count, kept) in enumerate(zip(counts, rows, strict=True)):
        expected[0][sample, count:] = 0
        for cache in (1, 2):
            expected[cache][sample, :, kept:] = ours[cache][sample, :, kept:]
    assert kernels(g.check(*outputs, expected=expected)) == ["group_query_attention"]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("case", CASES)
def test_group_query_attention(case, options):
    g, (count, ends, _) = Graph(), CASES[case].values()
    outputs = attend(g, **CASES[case], **options)
    check_defined_parts(g, outputs, np.minimum(count, ends), ends)


def test_chunks_with_counts_of_their_own():
    g, ends, counts = Graph(), [25, 11, 9], [5, 2, 0]
    check_defined_parts(g, attend(g, 5, ends, 30, counts=counts, do_rotary=1), counts, ends)


def test_a_layer_that_brings_no_keys():
    g = Graph()
    check_defined_parts(g, attend(g, 3, [20], 20, new_keys=0, do_rotary=1), [3], [20])


@pytest.mark.parametrize(
    ("count", "end"), [(1, 10), (1, 11), (1, 14), (1, 15), (6, 40), (25, 25), (25, 60)]
)
def test_a_sliding_cache(count, end):
    g, options = (
        Graph(),
        {"local_window_size": 7, "sliding_window_cache": 1, "do_rotary": 1, "bias": True},
    )
    kept = end - 4 * -(-max(end - 10, 0) // 4)
    check_defined_parts(g, attend(g, count, [end], 10, **options), [count], [kept])


@pytest.mark.parametrize("stage", [1, 2])
def test_scores(stage):
    g = Graph()
    outputs = attend(g, 3, [8], 5, outputs=4, qk_output=stage, softcap=3.0, bias=True)
    seen = np.tri(3, 8, 5, dtype=bool)
    np.testing.assert_allclose(
        g.ours(*outputs)[3], np.where(seen, g.theirs(*outputs)[3], 0), atol=1e-5
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ends": [9, -1]}, "'seqlens_k' must be from -1 to 8, got -2"),
        ({"past": 3}, "counts 7 earlier positions, but the cache has 3"),
        ({"counts": [3]}, "'query_seqlens' must be from 0 to 2, got 3"),
        ({"ends": [400], "past": 398, "do_rotary": 1}, "position 398 is outside the 300"),
        ({"do_rotary": 1, "pairs": 17}, "has 17 pairs"),
        ({"local_window_size": 0}, "'local_window_size' must be"),
        ({"local_window_size": 8, "sliding_window_cache": 1}, "sliding cache of 7 positions"),
        ({"k_quant_type": "PER_TENSOR"}, "quantised cache is not supported"),
    ],
)
def test_what_attention_refuses(arguments, message):
    g = Graph()
    outputs = attend(g, **{"count": 2, "ends": [9], "past": 7, **arguments})
    with pytest.raises(TenonError, match=message):
        g.ours(*outputs)


@pytest.mark.parametrize("has_zeros", [False, True])
@pytest.mark.parametrize(
    ("dtype", "bits"), [(U8, 2), (U8, 4), (U8, 8), (ml_dtypes.int4, 4), (ml_dtypes.uint4, 4)]
)
def test_gather_block_quantized(dtype, bits, has_zeros):
    g, per_byte = Graph(), 8 // bits if dtype == U8 else 1
    data = codes(U8, 9, 96 // per_byte).astype(dtype)
    zeros = codes(U8, 9, -(-3 // per_byte)).astype(dtype) if has_zeros else None
    indices = g.input(np.array([[0, 8, -2], [3, 9, 3]]))
    y = g.op(".GatherBlockQuantized", data, indices, scales(9, 3), zeros, bits=bits, block_size=32)
    assert kernels(g.check(y)) == ["gather_blocks"]


@pytest.mark.parametrize("dtype", [ml_dtypes.int4, ml_dtypes.float8_e4m3fn])
def test_gather_block_quantized_on_other_axes(dtype):
    g, data = Graph(), reals(40, 5, 3, low=-7, high=7).astype(dtype)
    axes = {"gather_axis": 1, "quantize_axis": 0, "block_size": 16}
    g.check(
        g.op(".GatherBlockQuantized", data, g.input(np.array([4, 1], I32)), scales(3, 5, 3), **axes)
    )


@pytest.mark.parametrize("scale_dtype", [F32, np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("has_zeros", [False, True])
@pytest.mark.parametrize("bits", [4, 8])
def test_accuracy_level_4_rounds_activations_by_block(bits, has_zeros, scale_dtype):
    """Whole numbers whose largest is 127 lose nothing, and their fractions are lost."""
    g, whole = Graph(), np.round(reals(7, 96) * 127)
    whole[:, ::32] = 127
    weights = (
        codes(U8, 50, 3, 4 * bits),
        scales(50, 3).astype(scale_dtype).astype(F32),
        codes(U8, 50, -(-3 * bits // 8)) if has_zeros else None,
    )
    sizes = {"K": 96, "N": 50, "bits": bits, "block_size": 32}
    exact = g.op(".MatMulNBits", g.input(whole), *weights, **sizes)
    near = np.where(np.abs(whole) == 127, whole, whole + reals(7, 96) / 3)
    rounded = g.op(".MatMulNBits", g.input(near), *weights, accuracy_level=4, **sizes)
    (expected,) = g.theirs(exact)
    steps = g.check(rounded, expected=[expected], tolerance=1e-6 * np.abs(expected).max())
    assert set(kernels(steps)) == {"matmul_nbits"}
