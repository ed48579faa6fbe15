"""The newest operators against ONNX's reference evaluator, on cases that its suite lacks."""

import itertools

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator

from tenon import Backend, Context, Op
from tests.onnx.graphs import model_of, runner_of

RANDOM = np.random.default_rng(0)
F32, I64, U8 = np.float32, np.int64, np.uint8


def reals(*shape, low=-1, high=1):
    return RANDOM.uniform(low, high, shape).astype(F32)


def check(name, inputs, outputs=1, tolerance=0, **attributes):
    """Returns the steps that the default backend ran."""
    names = [f"x{i}" if x is not None else "" for i, x in enumerate(inputs)]
    feed = {key: np.asarray(x) for key, x in zip(names, inputs, strict=True) if key}
    node = helper.make_node(name, names, [f"y{i}" for i in range(outputs)], **attributes)
    model = model_of([node], feed, {}, node.output, opset=29)
    with np.errstate(all="ignore"):
        expected = ReferenceEvaluator(model).run(None, feed)
    for backend in Backend.NAIVE, Backend.AUTO:
        runner = runner_of(model, Context(backend=backend))
        for ours, theirs in zip(runner.run_list(feed), expected, strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            if tolerance:
                np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
            else:
                np.testing.assert_array_equal(ours, theirs)
    return runner.steps()


@pytest.mark.parametrize("causal", [0, 1])
@pytest.mark.parametrize(("left", "right"), [(-1, -1), (0, 0), (5, -1), (-1, 3), (110, 20)])
@pytest.mark.parametrize("cache", ["none", "past", "counted"])
def test_attention_windows(cache, left, right, causal):
    inputs = [reals(3, 4, 37, 8), reals(3, 2, 230, 8), reals(3, 2, 230, 5)]
    if cache == "past":
        inputs += [None, reals(3, 2, 150, 8), reals(3, 2, 150, 5)]
    if cache == "counted":
        inputs += [None, None, None, I64([230, 9, 120])]
    window = {"left_window_size": left, "right_window_size": right}
    (step,) = check("Attention", inputs, tolerance=1e-5, is_causal=causal, **window)
    assert step.algorithm == "simd.attention"


BLOCKS = {
    (32, 18): ["q4_0", "iq4_nl"],
    (32, 20): ["q4_1"],
    (32, 22): ["q5_0"],
    (32, 24): ["q5_1"],
    (32, 34): ["q8_0"],
    (32, 36): ["q8_1"],
    (32, 17): ["mxfp4"],
    (64, 18): ["q2_0"],
    (64, 36): ["nvfp4"],
    (128, 18): ["q1_0"],
    (256, 54): ["tq1_0"],
    (256, 66): ["tq2_0"],
    (256, 84): ["q2_k"],
    (256, 110): ["q3_k"],
    (256, 136): ["iq4_xs"],
    (256, 144): ["q4_k"],
    (256, 176): ["q5_k"],
    (256, 210): ["q6_k"],
    (256, 292): ["q8_k"],
}


@pytest.mark.parametrize(
    ("name", "elements", "size"),
    [(name, *block) for block, names in BLOCKS.items() for name in names],
)
def test_every_block_format_decodes_random_bytes_exactly(name, elements, size):
    x = RANDOM.integers(0, 256, (256, size), U8)
    x[:, 0] = np.arange(256)  # Every scale of one byte.
    check("DequantizePacked", [x.ravel()], format=f"gguf:{name}", shape=[128, 2 * elements])


@pytest.mark.parametrize("words", [TensorProto.UINT8, TensorProto.UINT32])
@pytest.mark.parametrize(
    "grouping",
    [
        *({"bits": bits} for bits in range(1, 9)),
        *({"radix": r, "group_size": g} for r, g in [(3, 5), (3, 39), (2, 62), (255, 7), (6, 1)]),
    ],
    ids=str,
)
def test_codes_pack_and_unpack(grouping, words):
    codes = RANDOM.integers(0, grouping.get("radix") or 2 ** grouping["bits"], (2, 131, 3), U8)
    check("Pack", [codes], axis=1, output_type=words, **grouping)
    (packed,) = Op("Pack", {"axis": 1, "output_type": words, **grouping}).run(codes)
    check("Unpack", [packed, I64(131)], axis=-2, **grouping)


@pytest.mark.parametrize("dtype", [np.int8, I64, np.uint64])
def test_integer_means_neither_overflow_nor_round_up(dtype):
    limits = np.iinfo(dtype)
    data, updates = (RANDOM.integers(limits.min, limits.max, (n, 5), dtype) for n in (4, 9))
    places = RANDOM.integers(-3, 0, (9, 5))
    check("ScatterElements", [data, places, updates], reduction="mean")
    check("ScatterND", [data, places[:, :1].astype(np.int32), updates], reduction="mean")


def test_a_mean_of_the_largest_floats_is_finite():
    largest = np.full(3, np.finfo(np.float64).max)
    check("ScatterElements", [largest, I64([0, 0, 2]), largest], reduction="mean")


@pytest.mark.parametrize("shape", [(6,), (2, 6, 6), (2, 3, 6, 6)])
@pytest.mark.parametrize(("left", "right"), list(itertools.product([0, 1], repeat=2)))
def test_gemm_of_any_rank(left, right, shape):
    inputs = [reals(*shape), reals(6, 6), reals(*shape[:-1], 1)]
    check("Gemm", inputs, tolerance=1e-5, transA=left, transB=right, alpha=0.5, beta=2.0)


def test_an_implicit_einsum_puts_capitals_first():
    check("Einsum", [reals(2, 3, 4), reals(4, 5)], tolerance=1e-5, equation="aZb,bA")


def test_linear_attention_with_more_value_heads_gives_every_state():
    keys, values = reals(2, 5, 2 * 3) / 2, reals(2, 5, 6 * 4)
    gates = [reals(2, 5, 6 * 3, high=0), reals(2, 5, 6, low=0)]
    inputs = [reals(2, 5, 2 * 3), keys, values, reals(2, 6, 3, 4), *gates]
    check("LinearAttention", inputs, 3, 1e-5, q_num_heads=2, kv_num_heads=2, v_num_heads=6)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("transform", ["align_corners", "tf_crop_and_resize", "pytorch_half_pixel"])
@pytest.mark.parametrize("scales", [(0.45, 1.7), (0.17, 1.06)])
def test_resize_by_scales_that_give_no_whole_length(scales, transform, mode):
    roi = F32([0, 0, 0.125, 0.25, 1, 1, 0.8125, 1])
    inputs = [reals(1, 2, 10, 14), roi, F32([1, 1, *scales])]
    check("Resize", inputs, tolerance=1e-5, mode=mode, coordinate_transformation_mode=transform)
