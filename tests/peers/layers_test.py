"""Settings of the neural-network layers that ONNX's own cases leave out, against ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper

import tenon
from tenon import Backend

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def normal(*shape):
    return np.random.default_rng(shape).normal(0, 0.5, shape).astype(np.float32)


@pytest.fixture(params=[Backend.NAIVE, Backend.AUTO], ids=["naive", "default"])
def compare(request, tmp_path):
    """Compares one node. All its inputs but the first are constants, so weights get packed."""

    def run(op, inputs, output_count=1, **attributes):
        names = ["" if x is None else f"x{i}" for i, x in enumerate(inputs)]
        outputs = [f"y{i}" for i in range(output_count)]
        constants = zip(inputs[1:], names[1:], strict=True)
        graph = helper.make_graph(
            [helper.make_node(op, names, outputs, **attributes)],
            op,
            [helper.make_tensor_value_info("x0", onnx.TensorProto.FLOAT, inputs[0].shape)],
            [helper.make_tensor_value_info(y, onnx.TensorProto.FLOAT, None) for y in outputs],
            [onnx.numpy_helper.from_array(x, name) for x, name in constants if name],
        )
        path = tmp_path / "model.onnx"
        opsets = [helper.make_opsetid("", 23)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)
        feed = {"x0": inputs[0]}
        theirs = onnxruntime.InferenceSession(path).run(None, feed)
        ours = tenon.Runner(tenon.Model(path, tenon.Context(backend=request.param))).run_list(feed)
        for actual, expected in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5, strict=True)

    return run


def compare_recurrent(compare, op, direction, **attributes):
    count, rows = 2 if direction == "bidirectional" else 1, 6 * GATES[op]
    weights = [normal(count, rows, 5), normal(count, rows, 6), normal(count, 2 * rows)]
    inputs = [normal(4, 3, 5), *weights, np.array([4, 1, 3], np.int32), normal(count, 3, 6)]
    if op == "LSTM":
        inputs += [-2 * normal(count, 3, 6), normal(count, 18)]
    compare(op, inputs, 3 if op == "LSTM" else 2, hidden_size=6, direction=direction, **attributes)


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("RNN", {"clip": 0.5}),
        ("GRU", {"clip": 0.5}),
        ("GRU", {"linear_before_reset": 1}),
        ("LSTM", {}),
        ("LSTM", {"input_forget": 1}),
    ],
)
def test_recurrent_layers(compare, op, attributes, direction):
    compare_recurrent(compare, op, direction, **attributes)


@pytest.mark.parametrize(
    "names",
    [
        "HardSigmoid LeakyRelu Softsign Sigmoid Elu ScaledTanh",
        "Sigmoid Affine ThresholdedRelu HardSigmoid Softplus Relu",
    ],
)
def test_activations_take_their_coefficients_in_turn(compare, names):
    coefficients = {"activation_alpha": [0.3, 0.1, 0.7, 0.9], "activation_beta": [0.4, 0.6]}
    compare_recurrent(compare, "LSTM", "bidirectional", activations=names.split(), **coefficients)


@pytest.mark.parametrize(
    "attributes",
    [
        {"pads": [1, 0, 2, 1], "output_padding": [1, 2], "dilations": [2, 1]},
        {"auto_pad": "SAME_UPPER"},
        {"auto_pad": "SAME_LOWER"},
        {"auto_pad": "VALID"},
        {"output_shape": [8, 13]},
        {"output_shape": [8, 13], "auto_pad": "SAME_UPPER"},
    ],
)
def test_conv_transpose(compare, attributes):
    inputs = [normal(2, 6, 5, 4), normal(6, 5, 3, 4), normal(10)]
    compare("ConvTranspose", inputs, group=2, strides=[2, 3], **attributes)


def test_normalizations_and_norms(compare):
    x = normal(2, 6, 5, 7)
    compare("GroupNormalization", [x, normal(6), -normal(6)], num_groups=3)
    compare("LRN", [x], size=3, alpha=0.5)
    compare("LpNormalization", [x], p=1, axis=1)
    compare("LpPool", [x], p=3, kernel_shape=[2, 3], strides=[2, 2], pads=[1, 0, 0, 1])


def test_causal_attention_with_a_mask_a_past_and_grouped_heads(compare):
    mask = np.array([[True, False, True, True, True]] * 3)
    inputs = [normal(2, 3, 16), normal(2, 3, 8), normal(2, 3, 6), mask]
    past = [normal(2, 2, 2, 4), normal(2, 2, 2, 3)]
    compare("Attention", inputs + past, 3, q_num_heads=4, kv_num_heads=2, is_causal=1)
