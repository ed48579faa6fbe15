"""What exporters write although ONNX's text has no such thing, or frowns on it."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from tenon import Op, TenonError
from tests.onnx.forms import floats, form, ints, noise, parsed

X = noise(2, 3, 4, 5)
NOTE = {"__origin": "a tool's own note"}
FUNCTION = '<domain: "local", opset_import: ["": 21]>'

IN_ONNX_RUNTIME = [
    form("Conv", 11, X, noise(4, 3, 3, 3), auto_pad="", pads=[1, 1, 1, 1]),
    form("MaxPool", 12, X, auto_pad="", kernel_shape=[2, 2]),
    form("MaxPool", 12, X, auto_pad="SAME_LOWER", kernel_shape=[2, 3], pads=[0, 2, 1, 0]),
    form("AveragePool", 7, X, auto_pad="VALID", kernel_shape=[2, 2], pads=[1, 1, 0, 0]),
    form("MaxPool", 12, X, kernel_shape=[5, 2], strides=[2, 2]),
    form("MaxPool", 12, X, kernel_shape=[5, 2], strides=[2, 2], outputs=2),
    form("AveragePool", 11, X, kernel_shape=[7, 7], strides=[7, 7]),
    form("AveragePool", 11, X, kernel_shape=[7, 2], strides=[3, 1], pads=[1, 0, 1, 0]),
    form("ConvTranspose", 11, X, noise(3, 2, 3, 3), strides=[2, 2], output_shape=[2, 2, 8, 10]),
    form("RoiAlign", 16, X, floats(0, 0, 3, 3)[None], ints(1), mode="AVG"),
    form("Concat", 11, noise(0, 5), noise(2, 3), axis=0),
    form("Concat", 11, noise(2, 3), noise(0, 0), axis=1),
    form("Gemm", 11, noise(2, 3), noise(3, 4), floats(np.nan), beta=0.0),
    form("ReduceSum", 11, np.array(2, np.float32), axes=[0]),
    form("ArgMax", 11, np.array(2, np.float32)),
    form("PRelu", 9, noise(5), noise(1, 1, 1)),
    form("Pad", 13, noise(3), ints(1, 2)[None]),
    form("Split", 13, X, ints(), outputs=2),
    form("MeanVarianceNormalization", 13, noise(2, 3, 4)),
    form("Resize", 13, X, None, floats(1, 1, 2, 2), nearest_mode=""),
    form("ScatterND", 16, noise(3), ints(1)[None], noise(1), reduction=""),
    form("QuantizeLinear", 21, X, floats(0.1), output_dtype=0),
    form("QuantizeLinear", 23, X, floats(0.1), precision=0),
    form("DequantizeLinear", 23, np.arange(3, dtype=np.uint8), floats(0.1), output_dtype=0),
    form("Relu", 13, X, **NOTE),
    form("Softmax", 11, X, **NOTE),
    form("Constant", 13, value_floats=[1.0], **NOTE),
    form("Constant", 13, value=2.0),
    form("Constant", 13, value=[2, 3]),
    form("LayerNormalization", 17, X, noise(5), begin_norm_axis=3),
    parsed(
        f"""g (float[2] x) => (y) {{ y = local.f <gain = 2.0, unused = 1> (x) }}
        {FUNCTION} f <gain> (a) => (b) {{ b = LeakyRelu <alpha: float = @gain> (a) }}""",
        21,
        x=floats(-1, 1),
    ),
    parsed(
        """g (int64[1] n, bool[1] go, float[1] x) => (last, trips, went) {
          last, trips, went = Loop <body = step (int64[1] i, bool[1] c, float[1] a)
                                       => (bool[1] d, float[1] b, int64[2] j, bool[1] e) {
            d = Identity(c)
            b = Add(a, a)
            j = Concat <axis = 0> (i, i)
            e = Not(c)
          }> (n, go, x)
        }""",
        13,
        n=ints(3),
        go=np.array([True]),
        x=floats(1),
    ),
]


@pytest.mark.parametrize("written", IN_ONNX_RUNTIME, ids=str)
def test_as_in_onnx_runtime(written):
    written.expect_as_onnx_runtime()


def sum_with(*initializers):
    written = parsed("g (float[1] x) => (y) <float[1] w = {2}> { y = Add(x, w) }", 13, x=floats(1))
    written.model.graph.initializer.extend(initializers)
    return written


@pytest.mark.parametrize(
    "initializer",
    [
        numpy_helper.from_array(floats(2), "w"),
        numpy_helper.from_array(floats(7), ""),
        helper.make_tensor("labels", TensorProto.STRING, [1], [b"cat"]),
    ],
    ids=["repeated", "unnamed", "unread strings"],
)
def test_an_initializer_that_changes_nothing(initializer):
    sum_with(initializer).expect_as_onnx_runtime()


def test_a_constant_node_may_repeat_an_initializer():
    written = sum_with()
    written.model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], value_floats=[2.0]))
    written.expect_as_onnx_runtime()


def test_a_constant_node_may_still_be_listed_as_an_input():
    text = """g (float[1] x, float[1] w) => (y) {
      w = Constant <value_floats = [2.0]> ()
      y = Add(x, w)
    }"""
    parsed(text, 13, x=floats(1)).expect_as_onnx_runtime()


def test_two_values_for_one_name_are_refused():
    with pytest.raises(TenonError, match="'w' is defined twice"):
        sum_with(numpy_helper.from_array(floats(3), "w")).run()


def test_raw_data_replaces_the_typed_field_that_a_tool_left_behind():
    written = sum_with()
    written.model.graph.initializer[0].raw_data = floats(5).tobytes()
    written.expect_as_onnx_runtime()


def test_the_domain_may_be_spelt_out():
    written = form("Softmax", 11, X)
    expected = written.in_onnx_runtime()
    written.model.graph.node[0].domain = written.model.opset_import[0].domain = "ai.onnx"
    written.expect(expected)


@pytest.mark.parametrize(
    ("loose", "exact"),
    [
        (form("LeakyRelu", 13, X, alpha=2), form("LeakyRelu", 13, X, alpha=2.0)),
        (form("Clip", 6, X, min=0, max=1), form("Clip", 6, X, min=0.0, max=1.0)),
        (form("ReduceMean", 11, X, axes=1), form("ReduceMean", 11, X, axes=[1])),
        (form("Upsample", 7, X, scales=[1, 1, 2, 2]), form("Upsample", 9, X, floats(1, 1, 2, 2))),
    ],
    ids=str,
)
def test_ints_for_floats_and_one_for_a_list_with_or_without_a_stated_type(loose, exact):
    expected = exact.in_onnx_runtime()
    loose.expect(expected)
    for attribute in loose.model.graph.node[0].attribute:
        attribute.ClearField("type")
    loose.expect(expected)


@pytest.mark.parametrize("pad_value", [114.0, 114, [114]])
def test_a_call_may_give_one_number_for_a_list(pad_value):
    def padded(value):
        attributes = {"from": "rgb", "size": [4, 4], "fit": "letterbox", "pad_value": value}
        return Op("Preprocess", attributes).run(np.zeros((1, 2, 4, 3), np.uint8))[0]

    assert set(padded([114.0]).ravel()) == {0, 114}
    np.testing.assert_array_equal(padded(pad_value), padded([114.0]))


def test_a_function_may_return_its_input_and_one_value_twice():
    parsed(
        f"""g (float[2] x) => (p, q, r) {{ p, q, r = local.f(x) }}
        {FUNCTION} f (a) => (a, b, b) {{ b = Neg(a) }}""",
        21,
        x=floats(1, 2),
    ).expect([floats(1, 2), floats(-1, -2), floats(-1, -2)])


def test_a_function_has_its_own_opset():
    expected = [form("Softmax", opset, X).in_onnx_runtime()[0] for opset in (11, 21)]
    parsed(
        """g (float[2, 3, 4, 5] x) => (old, new) { old = local.f(x)  new = Softmax(x) }
        <domain: "local", opset_import: ["": 11]> f (a) => (b) { b = Softmax(a) }""",
        21,
        x=X,
    ).expect(expected)


def test_a_functions_later_opset_is_refused():
    written = parsed(
        """g (float[1] x) => (y) { y = local.f(x) }
        <domain: "local", opset_import: ["": 99]> f (a) => (b) { b = Neg(a) }""",
        21,
    )
    with pytest.raises(TenonError, match=r"UNSUPPORTED.*opset 99 is later.*assume_newest_opset"):
        written.run()


def test_versions_that_say_nothing_are_ignored():
    written = parsed(
        "g (uint8[2] x, float s) => (y) { y = com.microsoft.DequantizeLinear(x, s) }",
        99,
        x=np.array([1, 2], np.uint8),
        s=np.array(2, np.float32),
    )
    for domain in ("com.microsoft", "ai.onnx.ml", "ai.onnx.preview"):
        written.model.opset_import.append(onnx.OperatorSetIdProto(domain=domain, version=1000))
    written.expect([floats(2, 4)])
