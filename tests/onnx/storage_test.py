"""The dtypes of 8 bits or fewer that only store, at every code and every tie, against ml_dtypes."""

import ctypes

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from tenon import Backend, Context, Op, TenonError
from tenon._arrays import copy_of, listed, view_of
from tenon._dtypes import PACKED_BITS, dtype_of
from tenon._library import call, fill
from tenon._structs import View
from tests.onnx.graphs import model_of, onnx_runtime_outputs, runner_of

BYTE_FLOATS = [17, 18, 19, 20]
PACKED_FLOATS = [23, 27, 28]


def every_value(number):
    return np.arange(2 ** PACKED_BITS.get(number, 8), dtype=np.uint8).view(dtype_of(number))


@pytest.mark.parametrize("number", [*BYTE_FLOATS, *PACKED_BITS, TensorProto.FLOAT8E8M0])
def test_every_code_widens_exactly(number):
    (wide,) = Op("Cast", {"to": TensorProto.DOUBLE}).run(every_value(number))
    np.testing.assert_array_equal(wide, every_value(number).astype(np.float64))


@pytest.mark.parametrize("number", BYTE_FLOATS)
def test_byte_floats_take_negative_strides(number):
    x, y = every_value(number)[100:0:-1], np.empty(100, dtype_of(number))
    (wide,) = Op("Cast", {"to": TensorProto.FLOAT}).run(x)
    Op("QuantizeLinear", {"output_dtype": number}).bind([wide, np.float32([1])], [y[::-1]])()
    assert y.tobytes() == every_value(number)[1:101].tobytes()


@pytest.mark.parametrize("saturate", [0, 1])
@pytest.mark.parametrize("number", BYTE_FLOATS + PACKED_FLOATS)
def test_narrows_at_and_beside_every_tie(number, saturate):
    values = every_value(number).astype(np.float32)
    values = np.unique(values[np.isfinite(values)])
    beyond = 2 * values[-1] - values[-2]
    values = np.concatenate([[-beyond], values, [beyond]])
    ties = (values[1:] + values[:-1]) / 2
    specials = np.float32([np.inf, -np.inf, np.nan, -0.0, 1e30, 1e-30])
    x = np.concatenate([values, ties, np.nextafter(ties, 0), ties * np.float32(1.000001), specials])
    if number in PACKED_FLOATS:
        x = x[~np.isnan(x)]  # They have no NaN.
    (ours,) = Op("Cast", {"to": number, "saturate": saturate}).run(x)
    expected = (np.clip(x, values[1], values[-2]) if saturate else x).astype(dtype_of(number))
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


@pytest.mark.parametrize("number", [21, 22, 25, 26])
def test_a_cast_to_packed_integers_wraps_as_in_onnx_runtime(number):
    feed = {"x": np.arange(-19, 20, dtype=np.float32)}
    nodes = [
        helper.make_node("Cast", ["x"], ["narrow"], to=number),
        helper.make_node("Cast", ["narrow"], ["y"], to=TensorProto.INT32),
    ]
    model = model_of(nodes, feed, {}, opset=25)
    np.testing.assert_array_equal(
        runner_of(model).run_list(feed), onnx_runtime_outputs(model, feed)
    )


def test_packed_tensors_of_odd_length_are_transposed_and_reshaped():
    x = np.arange(-7, 8).reshape(3, 5).astype(ml_dtypes.int4)
    nodes = [
        helper.make_node("Transpose", ["x"], ["turned"]),
        helper.make_node("Flatten", ["turned"], ["y"], axis=0),
    ]
    (y,) = runner_of(model_of(nodes, {"x": x}, {})).run_list({"x": x})
    np.testing.assert_array_equal(y, x.T.reshape(1, 15), strict=True)


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("number", PACKED_BITS)
def test_packed_weights_are_read_from_either_field(number, raw):
    weights = every_value(number)[:0:-1].copy()
    model = model_of([helper.make_node("Cast", ["w"], ["y"], to=TensorProto.FLOAT)], {}, {})
    model.graph.initializer.append(helper.make_tensor("w", number, weights.shape, weights, raw))
    (y,) = runner_of(model).run_list({})
    np.testing.assert_array_equal(y, weights.astype(np.float32), strict=True)


@pytest.mark.parametrize("number", PACKED_BITS)
def test_quantising_saturates(number):
    values = np.unique(every_value(number).astype(np.float32))
    x = np.concatenate([[-1000], values, [1000]], dtype=np.float32) * 2
    (codes,) = Op("QuantizeLinear", {"output_dtype": number}).run(x, np.float32([2]))
    (back,) = Op("DequantizeLinear").run(codes, np.float32([2]))
    np.testing.assert_array_equal(back, np.clip(x, 2 * values[0], 2 * values[-1]))


def writers(x, number):
    """Each way to write `x` as an operator's output: a name, attributes and inputs."""
    lengths = np.int64(x.shape)
    return [
        ("Identity", {}, [x]),
        ("Reshape", {}, [x, lengths]),
        ("Transpose", {}, [x]),
        ("BitCast", {"to": number}, [x]),
        ("Cast", {"to": number}, [x.astype(np.float32)]),
        ("QuantizeLinear", {"output_dtype": number}, [x.astype(np.float32), np.float32([1])]),
        ("ConstantOfShape", {"value": x[:1]}, [lengths]),
        ("Pad", {"mode": "edge"}, [x[:1], np.int64([0, x.size - 1])]),
    ]


@pytest.mark.parametrize("count", [1, 3, 5, 6])
@pytest.mark.parametrize("number", PACKED_BITS)
def test_a_write_keeps_the_bits_after_a_view(number, count):
    x = np.ones(count, np.uint8).view(dtype_of(number))
    memory = np.full(8, 255, np.uint8).view(x.dtype)
    expected = np.concatenate([x, memory[count:]]).astype(np.float32)

    def check(write):
        whole, part = view_of(memory), view_of(x)
        part.data = whole.data
        write(part)
        np.testing.assert_array_equal(copy_of(whole).astype(np.float32), expected)

    check(lambda part: call("tenon_view_copy", None, view_of(x), part))
    for name, attributes, inputs in writers(x, number):
        op, views = Op(name, attributes), listed(list(map(view_of, inputs)))
        check(lambda part, op=op, v=views: call("tenon_op_run", op, v, len(v), part, 1, None, 0))


@pytest.mark.parametrize("number", PACKED_BITS)
def test_the_bits_after_an_output_of_the_runner_are_zero(number):
    model = model_of([helper.make_node("Cast", ["x"], ["y"], to=number)], {"x": np.ones(1)}, {})
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "length"
    runner = runner_of(model)
    runner.bind({"x": np.full(8, -1.0)})()
    runner.bind({"x": np.ones(1)})()
    y, view = runner.output("y"), fill(View(), "tenon_runner_output", runner, "y")
    assert ctypes.string_at(view.data, 1) == numpy_helper.from_array(y).raw_data


@pytest.mark.parametrize("backend", Backend, ids=lambda backend: backend.name)
@pytest.mark.parametrize("number", [*BYTE_FLOATS, *PACKED_BITS])
def test_they_are_padded_and_written_into_a_cache(number, backend):
    x = np.resize(every_value(number), (3, 5, 7))
    context = Context(backend=backend)
    (padded,) = Op("Pad", {"mode": "wrap"}, context).run(x, np.int64([0, 1, 2, 1, 0, 1]))
    assert padded.tobytes() == np.pad(x, [(0, 1), (1, 0), (2, 1)], "wrap").tobytes()
    (cache,) = Op("TensorScatter", {}, context).run(x, x[:, :2].copy(), np.int64([3, 3, 3]))
    assert cache.tobytes() == np.concatenate([x[:, :3], x[:, :2]], axis=1).tobytes()


@pytest.mark.parametrize("number", BYTE_FLOATS)
def test_byte_floats_are_classified(number):
    x = every_value(number)
    np.testing.assert_array_equal(Op("IsNaN").run(x)[0], np.isnan(x))
    np.testing.assert_array_equal(Op("IsInf").run(x)[0], np.isinf(x))


def test_other_operators_refuse_them():
    with pytest.raises(TenonError, match=r"must be one of .* got u4"):
        Op("Relu").run(np.zeros((3, 3), ml_dtypes.uint4))


def test_no_other_operator_makes_them():
    with pytest.raises(TenonError, match="it cannot be u4; add a Cast"):
        Op("EyeLike", {"dtype": TensorProto.UINT4}).run(np.zeros((3, 3), np.uint8))


def test_sequences_refuse_packed_tensors():
    x = np.zeros((3, 3), ml_dtypes.uint4)
    runner = runner_of(model_of([helper.make_node("SplitToSequence", ["x"], ["y"])], {"x": x}, {}))
    with pytest.raises(TenonError, match="u4 is not supported in control flow and sequences"):
        runner.run_list({"x": x})
