"""Operators with few cases in ONNX's suite, as single ops against ONNX Runtime on random data."""

import numpy as np
import pytest
from onnx import helper

from tenon import Backend, Context, Op, TenonError
from tests.onnx.graphs import model_of, onnx_runtime_outputs

RANDOM = np.random.default_rng(0)
U8, I8, I64, F32 = np.uint8, np.int8, np.int64, np.float32


def reals(*shape, low=-2, high=2):
    return RANDOM.uniform(low, high, shape).astype(F32)


def whole(dtype, low, high, *shape):
    return np.asarray(RANDOM.integers(low, high, shape, dtype))


def case(name, inputs, outputs=1, **attributes):
    return pytest.param(name, [np.asarray(x) for x in inputs], outputs, attributes, id=name)


def regions(count):
    corner = reals(count, 2, low=-3, high=9)
    return np.hstack([corner, corner + reals(count, 2, low=0.1, high=9)])


CASES = [
    case("GatherND", [reals(2, 3, 4, 5), whole(I64, -3, 3, 2, 6, 2)], batch_dims=1),
    case("ScatterND", [reals(3, 4, 5), whole(I64, -3, 3, 9, 2), reals(9, 5)], reduction="add"),
    case(
        "ScatterElements",
        [reals(3, 4), whole(I64, -4, 4, 2, 9), reals(2, 9)],
        axis=-1,
        reduction="max",
    ),
    case("DepthToSpace", [reals(2, 18, 2, 3)], blocksize=3, mode="CRD"),
    case("DepthToSpace", [reals(2, 18, 2, 3)], blocksize=3),
    case("SpaceToDepth", [reals(2, 2, 6, 9)], blocksize=3),
    case("TopK", [whole(I64, 0, 4, 3, 40, 2), [17]], 2, axis=1, largest=0),
    case("Unique", [whole(I64, 0, 2, 2, 30, 2).astype(F32)], 4, axis=1, sorted=0),
    case("CumSum", [reals(3, 9), -1], exclusive=1, reverse=1),
    case("NonMaxSuppression", [reals(2, 60, 4), reals(2, 3, 60), [9], F32([0.2]), F32([-1])]),
    case(
        "RoiAlign",
        [reals(2, 3, 9, 11), regions(20), whole(I64, 0, 2, 20)],
        output_height=3,
        output_width=2,
    ),
    case("DynamicQuantizeLinear", [reals(999)], 3),
    case("DynamicQuantizeLinear", [np.zeros(3, F32)], 3),
    case("QuantizeLinear", [reals(4, 3, 99), reals(3, low=0.01, high=0.02), whole(I8, -9, 9, 3)]),
    case(
        "MatMulInteger",
        [whole(U8, 0, 256, 2, 5, 70), whole(U8, 0, 256, 70, 9), U8(3), whole(U8, 0, 256, 9)],
    ),
    case(
        "QLinearConv",
        [
            *(whole(U8, 0, 256, 2, 4, 7, 7), F32(2**-5), U8(99)),
            *(whole(U8, 0, 256, 6, 2, 3, 3), F32(2.0 ** whole(I8, -7, -4, 6)), np.full(6, 128, U8)),
            *(F32(1), U8(128), whole(np.int32, -999, 999, 6)),
        ],
        group=2,
        pads=[1, 0, 1, 2],
    ),
    case(
        "SoftmaxCrossEntropyLoss",
        [reals(4, 5, 3), whole(I64, 0, 5, 4, 3), reals(5, low=1)],
        2,
        ignore_index=2,
    ),
    case("Det", [reals(2, 3, 4, 4, low=-1, high=1)]),
    case("AffineGrid", [reals(2, 3, 4), [2, 1, 3, 2, 4]], align_corners=1),
    case(
        "Col2Im",
        [reals(2, 12, 15), [7, 6], [2, 3]],
        dilations=[2, 1],
        pads=[0, 1, 0, 1],
        strides=[1, 2],
    ),
    case("CenterCropPad", [reals(5, 2, 8), [3, 7]], axes=[-1, 1]),
    case("HannWindow", [9], periodic=0),
    case("STFT", [reals(1, 16), 2, reals(8), 8]),
    case("STFT", [reals(3, 2), 1, reals(2), 2], onesided=0),
    *(
        case(f"Reduce{kind}", [reals(3, 4, low=0.5, high=1), [1, -1]], keepdims=0)
        for kind in [
            "L1",
            "L2",
            "LogSum",
            "LogSumExp",
            "Max",
            "Mean",
            "Min",
            "Prod",
            "Sum",
            "SumSquare",
        ]
    ),
    case("Squeeze", [reals(1, 3, 1), [2, -1]]),
    *(
        case(name, [reals(1, 2, 5, 5)], kernel_shape=[2, 2], pads=[1, 0, 0, 1], auto_pad="")
        for name in ("AveragePool", "LpPool", "MaxPool")
    ),
    *(
        case(name, [reals(1, 2, 5, 5), reals(2, 2, 3, 3)], auto_pad="")
        for name in ("Conv", "ConvTranspose")
    ),
    case("ConvInteger", [whole(U8, 0, 9, 1, 2, 5, 5), whole(U8, 0, 9, 2, 2, 3, 3)], auto_pad=""),
    case(
        "MaxUnpool",
        [reals(1, 2, 2, 2), RANDOM.permutation(50)[:8].reshape(1, 2, 2, 2), [1, 2, 5, 5]],
        kernel_shape=[2, 2],
        strides=[2, 2],
    ),
    case(
        "MaxRoiPool",
        [
            reals(2, 3, 9, 11),
            np.hstack([F32(whole(I64, 0, 2, 60, 1)), reals(60, 4, low=-9, high=30)]),
        ],
        pooled_shape=[3, 7],
        spatial_scale=0.5,
    ),
    *(
        case(
            "TfIdfVectorizer",
            [whole(I64, 0, 3, *shape)],
            mode=mode,
            pool_int64s=[2, 0, 1, 1, 2, 0, 0, 2, 2, 0, 1, 1, 0, 0],
            ngram_counts=[0, 2, 8],
            ngram_indexes=[3, 0, 6, 1, 2, 5, 4],
            weights=[0.5, 2.0, 3.0, 0.25, 1.0, 7.0, 9.0],
            min_gram_length=lengths[0],
            max_gram_length=lengths[1],
            max_skip_count=2,
        )
        for mode, shape, lengths in [
            ("TF", [40], (2, 3)),
            ("IDF", [9, 6], (1, 2)),
            ("TFIDF", [3, 20], (1, 3)),
        ]
    ),
]


@pytest.mark.parametrize("backend", [Backend.NAIVE, Backend.AUTO])
@pytest.mark.parametrize(("name", "inputs", "outputs", "attributes"), CASES)
def test_agrees_with_onnx_runtime(name, inputs, outputs, attributes, backend):
    feed = {f"x{i}": x for i, x in enumerate(inputs)}
    node = helper.make_node(name, list(feed), [f"y{i}" for i in range(outputs)], **attributes)
    expected = onnx_runtime_outputs(model_of([node], feed, {}, node.output), feed)
    results = Op(name, attributes, Context(backend=backend)).run(*inputs, output_count=outputs)
    for ours, theirs in zip(results, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-5, strict=True)


@pytest.mark.parametrize("length", [7, 10, 16])
def test_the_inverse_dft_is_numpys_in_f64(length):
    parts = RANDOM.standard_normal((2, 10, 3, 2))
    (ours,) = Op("DFT", {"inverse": 1}).run(parts, np.array(length), np.array(1))
    exact = np.fft.ifft(parts @ [1, 1j], length, axis=1)
    np.testing.assert_allclose(ours @ [1, 1j], exact, rtol=0, atol=1e-14)


def test_integer_sums_are_exact_at_the_extremes():
    (sums,) = Op("MatMulInteger").run(
        np.full((1, 4096), 255, U8), np.tile(I8([-128, 127]), (4096, 1))
    )
    assert sums.tolist() == [[-255 * 128 * 4096, 255 * 127 * 4096]]


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("GatherND", [reals(2, 3), I64([[1, 3]])], "index 3 .* out of range for axis 1"),
        ("ScatterND", [reals(2), I64([[-3]]), reals(1)], "index -3 .* out of range"),
        ("ScatterElements", [reals(2), I64([2]), reals(1)], "index 2 .* out of range"),
        ("RoiAlign", [reals(1, 1, 2, 2), reals(1, 4), I64([1])], "index 1 .* out of range"),
        ("Compress", [reals(1), np.array([False, True])], "selects index 1 of 1"),
        ("ReverseSequence", [reals(2, 1), I64([3])], "length from 0 to 2, got 3"),
        ("TopK", [reals(2), I64([3])], "K must be from 0 to 2"),
        ("NegativeLogLikelihoodLoss", [reals(1, 2), I64([2])], "index 2 .* out of range"),
        ("NegativeLogLikelihoodLoss", [reals(1, 2), I64([0, 0])], "'target' must have shape"),
        ("GroupedMatMul", [reals(1, 2), reals(3, 2, 2), I64([[-1]])], "from 0 to 2, got -1"),
        ("SwiGLU", [reals(2), reals(1)], "'B' must have shape"),
        ("SequenceLength", [reals(1)], "only as a node of a model"),
    ],
)
def test_bad_input_is_named(name, inputs, message):
    with pytest.raises(TenonError, match=message):
        Op(name).run(*inputs)


NGRAMS = {
    "mode": "TFIDF",
    "min_gram_length": 1,
    "max_gram_length": 2,
    "max_skip_count": 0,
    "ngram_counts": [0, 1],
    "ngram_indexes": [0, 1],
    "pool_int64s": [1, 2, 3],
}


@pytest.mark.parametrize(
    ("name", "attributes", "inputs", "message"),
    [
        ("Attention", {"left_window_size": -2}, [reals(1, 1, 1, 1)] * 3, "-1 or more, got -2"),
        ("CausalConvWithState", {"dilation": 0}, [reals(1, 1, 1)] * 2, "must be positive"),
        ("Pack", {}, [U8([1])], "either 'bits', or both"),
        ("Pack", {"bits": 2}, [U8([1, 4])], "from 0 to 3, got 4"),
        ("Pack", {"radix": 2, "group_size": 63}, [U8([1])], "keep a group below 2"),
        ("Unpack", {"bits": 3}, [U8([1]), I64([3])], r"must have shape \[2\]"),
        ("Unpack", {"bits": 3}, [U8([1]), I64([2**63 - 1])], "must have shape"),
        ("DequantizePacked", {"format": "gguf:q4_0", "shape": [32]}, [U8([1])], r"shape \[18\]"),
        ("DequantizePacked", {"format": "gguf:q4_0", "shape": [3]}, [U8([1])], "block's 32"),
        ("DequantizePacked", {"format": "gguf:iq1_s", "shape": [256]}, [U8([1])], "not supported"),
        ("MaxRoiPool", {"pooled_shape": [1, 1]}, [reals(1, 1, 2, 2), F32([[1] * 5])], "image 1 of"),
        (
            "ScatterND",
            {"reduction": "mean"},
            [np.ones(1, bool), I64([[0]]), np.ones(1, bool)],
            "needs numbers",
        ),
        ("TfIdfVectorizer", NGRAMS | {"ngram_counts": [0, 2]}, [I64([1])], "2-grams from 2 to 3"),
        ("TfIdfVectorizer", NGRAMS | {"ngram_indexes": [0]}, [I64([1])], "each of the 2 n-grams"),
        ("TfIdfVectorizer", NGRAMS | {"ngram_indexes": [0, -1]}, [I64([1])], "got -1"),
        ("TfIdfVectorizer", NGRAMS | {"weights": [1.0]}, [I64([1])], "'weights' must have a value"),
        ("TfIdfVectorizer", NGRAMS | {"pool_strings": ["a"]}, [I64([1])], "not supported"),
    ],
)
def test_a_bad_attribute_is_named(name, attributes, inputs, message):
    with pytest.raises(TenonError, match=message):
        Op(name, attributes).run(*inputs, output_count=2 if name == "CausalConvWithState" else 1)
