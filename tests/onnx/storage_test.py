"""The 8-bit floats and 4-bit types, at every code and every tie, against ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.onnx.graphs import model_of, runner_of
from tests.python.abi import TenonError
from tests.python.arrays import DTYPES
from tests.python.tenon import Op

BYTE_FLOATS = [17, 18, 19, 20]


def every_value(number):
    count = 16 if number == TensorProto.FLOAT4E2M1 else 256
    return np.arange(count, dtype=np.uint8).view(DTYPES[number])


@pytest.mark.parametrize("number", [*BYTE_FLOATS, TensorProto.FLOAT4E2M1, TensorProto.FLOAT8E8M0])
def test_every_code_widens_exactly(number):
    (wide,) = Op("Cast", {"to": TensorProto.DOUBLE}).run(every_value(number))
    np.testing.assert_array_equal(wide, every_value(number).astype(np.float64))


@pytest.mark.parametrize("saturate", [0, 1])
@pytest.mark.parametrize("number", BYTE_FLOATS)
def test_narrows_at_and_beside_every_tie(number, saturate):
    values = every_value(number).astype(np.float32)
    values = np.unique(values[np.isfinite(values)])
    beyond = 2 * values[-1] - values[-2]
    values = np.concatenate([[-beyond], values, [beyond]])
    ties = (values[1:] + values[:-1]) / 2
    specials = np.float32([np.inf, -np.inf, np.nan, -0.0, 1e30, 1e-30])
    x = np.concatenate([values, ties, np.nextafter(ties, 0), ties * np.float32(1.000001), specials])
    (ours,) = Op("Cast", {"to": number, "saturate": saturate}).run(x)
    expected = (np.clip(x, values[1], values[-2]) if saturate else x).astype(DTYPES[number])
    np.testing.assert_array_equal(ours.astype(np.float32), expected.astype(np.float32))


@pytest.mark.parametrize(
    ("mode", "saturate", "expected"),
    [
        ("up", 1, [2**-127, 1, 2, 2, 2**127]),
        ("down", 1, [2**-127, 1, 1, 1, 2**127]),
        ("nearest", 0, [np.nan, 1, 1, 2, np.nan]),
    ],
)
def test_exponents_round_as_asked(mode, saturate, expected):
    cast = Op("Cast", {"to": TensorProto.FLOAT8E8M0, "round_mode": mode, "saturate": saturate})
    (ours,) = cast.run(np.float32([0, 1, 1.25, 1.5, np.inf]))
    np.testing.assert_array_equal(ours.astype(np.float64), np.float64(expected))


def test_packed_tensors_of_odd_length_are_transposed_and_reshaped():
    x = np.arange(-7, 8).reshape(3, 5).astype(ml_dtypes.int4)
    nodes = [
        helper.make_node("Transpose", ["x"], ["turned"]),
        helper.make_node("Flatten", ["turned"], ["y"], axis=0),
    ]
    (y,) = runner_of(model_of(nodes, {"x": x}, {})).run({"x": x})
    np.testing.assert_array_equal(y, x.T.reshape(1, 15), strict=True)


def test_other_operators_refuse_them():
    with pytest.raises(TenonError, match=r"must be one of .* got u4"):
        Op("Relu").run(np.zeros((3, 3), ml_dtypes.uint4))


def test_no_other_operator_makes_them():
    with pytest.raises(TenonError, match="it cannot be u4; add a Cast"):
        Op("BitCast", {"to": TensorProto.UINT4}).run(np.zeros(3, np.uint8))


def test_sequences_refuse_packed_tensors():
    x = np.zeros((3, 3), ml_dtypes.uint4)
    runner = runner_of(model_of([helper.make_node("SplitToSequence", ["x"], ["y"])], {"x": x}, {}))
    with pytest.raises(TenonError, match="u4 is not supported in control flow and sequences"):
        runner.run_values({"x": x})
