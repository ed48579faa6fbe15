"""Forms that operators once had, against ONNX Runtime or, where it has no kernel, their texts."""

import numpy as np
import pytest

from tenon import TenonError
from tests.onnx.forms import floats, form, ints, noise, parsed, positive

X = noise(2, 3, 4, 5)
INFINITE = floats(np.inf, -np.inf, np.nan, 1)
STATISTICS = (noise(3), noise(3), noise(3), positive(3))

IN_ONNX_RUNTIME = [
    form("Squeeze", 11, noise(3, 1, 5, 1), axes=[]),
    form("Unsqueeze", 11, X, axes=[]),
    form("Split", 11, X, outputs=2, split=[]),
    form("ReduceSum", 11, X, axes=[]),
    form("ReduceMean", 11, X, axes=[]),
    form("Clip", 6, INFINITE),
    form("Clip", 6, INFINITE, min=0.0),
    form("Clip", 6, INFINITE, max=0.0),
    form("Pad", 2, X, pads=[0, 0, 1, -1, 0, 0, 2, 1], value=3.0),
    form("Slice", 9, X, starts=[-100], ends=[2**31 - 1], axes=[-1]),
    form("Upsample", 7, X, scales=[1.0, 1.0, 2.0, 1.5], mode="linear"),
    form("Upsample", 9, X, floats(1, 1, 2.5, 3)),
    form("Resize", 10, X, floats(1, 1, 0.6, 1.7)),
    form("Scatter", 9, noise(3), ints(1), noise(1)),
    *(form(op, 11, X) for op in ("Softmax", "LogSoftmax", "Hardmax")),
    form("HammingWindow", 17, np.array(5)),
    form("GridSample", 16, X, noise(2, 2, 2, 2)),
    form("GroupNormalization", 18, noise(2, 4, 3), noise(2), noise(2), num_groups=2),
    form("BatchNormalization", 7, X, *STATISTICS, outputs=5),
    form("BatchNormalization", 9, X, *STATISTICS, outputs=5, momentum=0.7, epsilon=0.1),
    form("BatchNormalization", 7, X, *(positive(3, 4, 5) for _ in range(4)), spatial=0),
    form("Affine", 7, X),
    form("Affine", 7, X, alpha=2.0, beta=-3.0),
    form("Scale", 7, X, scale=3.0),
    form("ScaledTanh", 7, X, alpha=2.0, beta=0.5),
    form("ParametricSoftplus", 7, X * 100, alpha=2.0, beta=0.5),
    form("ThresholdedRelu", 7, X, alpha=0.3),
    form("ImageScaler", 7, X, scale=0.5, bias=[1.0, 2.0, 3.0]),
    form("Crop", 7, X, border=[1, 2, 0, 1]),
    form("Crop", 7, X, border=[2, 0, 1, 0]),
    form("Crop", 7, X, border=[1, 2, 1, 1], scale=[2, 4]),
    form("DynamicSlice", 9, X, ints(1, -2), ints(9, -1)),
    form("DynamicSlice", 9, X, ints(1), ints(3), ints(3)),
    form("MemcpyFromHost", 13, X),
    form("MemcpyToHost", 13, X),
    *(
        form("MeanVarianceNormalization", 7, X, across_channels=across, normalize_variance=scaled)
        for across in (0, 1)
        for scaled in (0, 1)
    ),
    form("LayerNormalization", 11, X, noise(5), noise(5), outputs=3),
    form("LayerNormalization", 11, X.astype(np.float16), noise(5).astype(np.float16)),
    form("LayerNormalization", 11, X * 1e5, noise(5).astype(np.float16)),
    parsed(
        """g (float16[2, 3] x) => (y) <float[3] s = {1, 2, 3}> { y = LayerNormalization(x, s) }""",
        11,
        x=noise(2, 3).astype(np.float16),
    ),
]


@pytest.mark.parametrize("old", IN_ONNX_RUNTIME, ids=str)
def test_as_in_onnx_runtime(old):
    old.expect_as_onnx_runtime()


def norm(x, p, axes):
    return (np.abs(x) ** p).sum(axes, keepdims=True) ** (1 / p)


BY_THEIR_TEXTS = [
    (form("Cast", 1, floats(1.9, -1.9), to="INT32"), np.array([1, -1], np.int32)),
    (form("Pad", 1, floats(1, 2), paddings=[1, 2], value=7.0), floats(7, 1, 2, 7, 7)),
    (form("Split", 1, floats(1, 2, 3), floats(1, 2), outputs=["", "y"]), floats(2, 3)),
    (form("Tile", 1, X, floats(3), floats(2)), np.tile(X, (1, 1, 3, 1))),
    (form("Selu", 1, floats(-100, 100)), floats(-1.6732 * 1.0507, 105.07)),
    (form("GlobalLpPool", 1, X, p=1.5), norm(X, 1.5, (2, 3))),
    (form("LpPool", 1, X, p=0.5, kernel_shape=[1, 5]), norm(X, 0.5, 3)),
    (form("Upsample", 10, X, floats(1, 1, 2, 1)), X.repeat(2, 2)),
    (form("Upsample", 13, X, floats(1, 1, 2, 1)), X.repeat(2, 2)),
    (form("Scatter", 11, floats(1, 2), ints(1), floats(5)), floats(1, 5)),
    (form("Scale", 7, X.astype(np.float64), scale=2.0), X.astype(np.float64) * 2),
    (form("ImageScaler", 7, X.astype(np.float16), bias=[1.0]), X.astype(np.float16) + 1),
    (form("ConstantFill", 7, shape=[2, 1], value=3.0, dtype=7), ints(3, 3)[:, None]),
    (form("ConstantFill", 7, ints(2, 3), input_as_shape=1), np.zeros((2, 3), np.float32)),
    (form("ConstantFill", 7, noise(2), extra_shape=[3], value=1.0), np.ones((2, 3), np.float32)),
    (form("GivenTensorFill", 7, shape=[2, 1], values=[1.0, 2.0]), floats(1, 2)[:, None]),
]


@pytest.mark.parametrize(("old", "expected"), BY_THEIR_TEXTS, ids=lambda x: str(x)[:40])
def test_as_its_text_says(old, expected):
    old.expect([expected])


def test_the_first_gru_misspelt_its_direction():
    operands = (noise(4, 2, 3), noise(1, 6, 3), noise(1, 6, 2))
    expected = form("GRU", 7, *operands, outputs=2, hidden_size=2).in_onnx_runtime()
    form("GRU", 1, *operands, outputs=2, hidden_size=2, direction="foward").expect(expected)


def test_batch_normalization_trains_without_is_test():
    y = form("BatchNormalization", 9, X, *STATISTICS, outputs=5).in_onnx_runtime()[0]
    form("BatchNormalization", 6, X, *STATISTICS).expect([y])


def test_batch_normalization_trains_on_each_element():
    statistics = [positive(3, 4, 5) for _ in range(4)]
    flat = form("BatchNormalization", 9, X.reshape(2, 60), *map(np.ravel, statistics), outputs=5)
    y, *rest = flat.in_onnx_runtime()
    expected = [y.reshape(X.shape), *(each.reshape(3, 4, 5) for each in rest)]
    form("BatchNormalization", 7, X, *statistics, outputs=5, spatial=0).expect(expected)


def test_dropout_trains_without_is_test():
    y, mask = form("Dropout", 6, np.ones(10_000, np.float32), outputs=2, ratio=0.2).run()
    assert set(mask) == {0, 1}
    np.testing.assert_allclose(y, mask / 0.8, rtol=1e-6)
    assert abs(mask.mean() - 0.8) < 0.03


def scan_8(lengths, directions):
    return parsed(
        f"""g (int64[3] n, float[3, 2] s, float[3, 4, 2] x, float[2] c) => (last, all) {{
          last, all = Scan <num_scan_inputs = 1, directions = {directions},
            body = step (float[2] a, float[2] b) => (float[2] sum, float[2] shown) {{
              sum = Add(a, b)
              shown = Mul(sum, c)
            }}> (n, s, x)
        }}""",
        8,
        n=lengths,
        s=noise(3, 2),
        x=noise(3, 4, 2),
        c=noise(2),
    )


@pytest.mark.parametrize("directions", [[0], [1]])
def test_scan_stops_at_each_samples_length(directions):
    scan_8(ints(4, 1, 3), directions).expect_as_onnx_runtime()


@pytest.mark.parametrize(
    ("old", "cause"),
    [
        (scan_8(ints(4, 5, 3), [0]), "length of 4 into 5"),
        (scan_8(ints(4, -1, 3), [0]), "length of 4 into -1"),
        (form("Cast", 1, X, to="REAL"), "got 'REAL'"),
        (form("GlobalLpPool", 1, X, p=-0.5), "'p' must be positive"),
        (form("ScaledTanh", 7, X, beta=1.0), "needs the attribute 'alpha'"),
        (form("Scale", 7, X, X), "expected 1 input, got 2"),
        (form("Crop", 7, X, border=[1, 2]), "4 lengths as 'border'"),
        (form("Crop", 7, X, border=[2**63 - 1] * 4, scale=[1, 1]), "4 lengths as 'border'"),
        (form("Crop", 7, X, border=[1, 1, 0, 0], scale=[4, 4]), "cannot reshape"),
    ],
    ids=str,
)
def test_what_is_wrong_is_named(old, cause):
    with pytest.raises(TenonError, match=cause):
        old.run()
