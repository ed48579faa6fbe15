"""The com.microsoft operators against ONNX Runtime, and the passes that keep QDQ in codes."""

import numpy as np
import pytest
from onnx import helper

from tenon import Backend, Context
from tests.onnx.graphs import model_of, onnx_runtime_outputs, runner_of
from tests.onnx.microsoft import F32, I8, RANDOM, U8, codes, reals, scales


def quantised(*shape, dtype=U8):
    return [codes(dtype, *shape), scales(), codes(dtype)]


def case(name, inputs, tolerance=1, **attributes):
    return pytest.param(name, inputs, attributes, tolerance, id=name)


def blocks(bits, zeros):
    inputs = [reals(2, 3, 70), codes(U8, 20, 3, 4 * bits), scales(60), zeros, None, reals(20)]
    return case("MatMulNBits", inputs, 1e-4, K=70, N=20, bits=bits, block_size=32)


RESULT = [np.array(0.04, F32), np.array(100, U8)]
MATRIX = [codes(I8, 40, 9), scales(9), np.zeros(9, I8)]
LSTM_SCALES = [scales(1, 24) / 4, np.zeros((1, 24), I8), scales(1) / 4, np.zeros(1, I8)]
CASES = [
    case("QLinearAdd", [*quantised(2, 3, 9), *quantised(3, 1), *RESULT]),
    case("QLinearMul", [*quantised(9, dtype=I8), *quantised(2, 9, dtype=I8), RESULT[0], I8(3)]),
    case("QLinearSigmoid", [*quantised(99), np.array(1 / 256, F32), U8(0)]),
    case("QLinearLeakyRelu", [*quantised(99), *RESULT], alpha=0.3),
    case("QLinearSoftmax", [*quantised(2, 3, 4), np.array(1 / 256, F32), U8(0)], opset=13, axis=1),
    case("QLinearSoftmax", [*quantised(2, 3, 4), np.array(1 / 256, F32), U8(0)], opset=11, axis=1),
    case("QLinearGlobalAveragePool", [*quantised(2, 3, 5, 4), *RESULT]),
    case("QLinearAveragePool", [*quantised(1, 3, 6, 6), *RESULT], kernel_shape=[3, 2]),
    case("QLinearConcat", [*RESULT, *quantised(2, 3), *quantised(2, 5)], axis=1),
    case("QLinearWhere", [reals(9) > 0, *quantised(9), *quantised(9), *RESULT]),
    case("QGemm", [*quantised(5, 40), *MATRIX, np.arange(9, dtype=np.int32) * 99, *RESULT]),
    case("QGemm", [*quantised(5, 9), MATRIX[0], scales(), I8(3)], 1e-4, transB=1, alpha=0.5),
    case("MatMulIntegerToFloat", [codes(U8, 5, 40), MATRIX[0], scales(), MATRIX[1], U8(7)], 1e-4),
    case("DynamicQuantizeMatMul", [reals(5, 40), *MATRIX, reals(9)], 1e-4),
    case("QuantizeLinear", [reals(9), np.array(1e-4, F32), np.array(9, np.int16)], 0),
    case("DequantizeLinear", [codes(U8, 2, 3), scales(3), codes(U8, 3)], 1e-6),
    blocks(4, None),
    blocks(4, codes(U8, 20, 2)),
    blocks(4, reals(60, low=5, high=9)),
    blocks(8, codes(U8, 20, 3)),
    # ONNX Runtime also rounds the input and the state to codes, with steps of 1 / 128.
    case(
        "DynamicQuantizeLSTM",
        [reals(3, 2, 5), codes(I8, 1, 5, 24), codes(I8, 1, 6, 24), *[None] * 5, *LSTM_SCALES],
        1 / 256,
        hidden_size=6,
    ),
]


@pytest.mark.parametrize("backend", [Backend.NAIVE, Backend.AUTO])
@pytest.mark.parametrize(("name", "inputs", "attributes", "tolerance"), CASES)
def test_agrees_with_onnx_runtime(name, inputs, attributes, tolerance, backend):
    names = [f"x{i}" if x is not None else "" for i, x in enumerate(inputs)]
    constants = {name: np.asarray(x) for name, x in zip(names, inputs, strict=True) if name}
    first = next(name for name, x in constants.items() if x.ndim)
    feed = {first: constants.pop(first)}
    node = helper.make_node(name, names, ["y"], domain="com.microsoft", **attributes)
    model = model_of([node], feed, constants)
    (theirs,) = onnx_runtime_outputs(model, feed)
    (ours,) = runner_of(model, Context(backend=backend)).run_list(feed)
    assert ours.dtype == theirs.dtype
    np.testing.assert_allclose(np.float64(ours), np.float64(theirs), 0, tolerance, strict=True)


class Qdq:
    """A graph whose methods each give the name of a new value."""

    def __init__(self):
        self.nodes, self.feed, self.constants = [], {}, {}

    def constant(self, value):
        name = f"c{len(self.constants)}"
        self.constants[name] = np.asarray(value)
        return name

    def op(self, name, *inputs, **attributes):
        self.nodes.append(helper.make_node(name, inputs, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def input(self, *shape, scale=0.02, zero=-9):
        name = f"x{len(self.feed)}"
        self.feed[name] = RANDOM.integers(-128, 128, shape, I8)
        return self.op("DequantizeLinear", name, self.constant(F32(scale)), self.constant(I8(zero)))

    def weights(self, *shape, axis):
        values = self.constant(RANDOM.integers(-128, 128, shape, I8))
        return self.op(
            "DequantizeLinear", values, self.constant(scales(shape[axis]) / 9), axis=axis
        )

    def quantise(self, value, scale=0.02, zero=-9):
        return self.op("QuantizeLinear", value, self.constant(F32(scale)), self.constant(I8(zero)))

    def expect(self, output, algorithms):
        model = model_of(self.nodes, self.feed, self.constants, [output])
        runner = runner_of(model)
        (ours,) = runner.run_list(self.feed)
        assert [step.algorithm.removeprefix("simd.") for step in runner.steps()] == algorithms
        reference = runner_of(model, Context(backend=Backend.NAIVE), passes=False)
        (expected,) = reference.run_list(self.feed)
        tolerance = 1 if expected.dtype == I8 else 1e-4
        np.testing.assert_allclose(np.float64(ours), np.float64(expected), 0, tolerance)


def test_convolutions_stay_in_codes():
    g = Qdq()
    x = g.input(2, 4, 5, 5)
    conv = g.op("Conv", x, g.weights(4, 4, 3, 3, axis=0), g.constant(reals(4)), pads=[1] * 4)
    g.expect(g.quantise(conv), ["integer_conv"])
    g.expect(g.quantise(g.op("Relu", conv), zero=-128), ["integer_conv"])
    depthwise = g.op("Conv", x, g.weights(4, 1, 3, 3, axis=0), group=4)
    g.expect(g.quantise(depthwise), ["integer_depthwise"])


def test_what_would_change_the_answer_stays_float():
    g = Qdq()
    x = g.input(1, 4, 2, 2)
    floats = ["dequantize", "conv", "quantize"]
    g.expect(g.quantise(g.op("Conv", x, g.weights(4, 4, 1, 1, axis=1))), floats)
    conv = g.op("Conv", x, g.weights(4, 4, 1, 1, axis=0))
    g.expect(g.quantise(g.op("Relu", conv)), floats)
    coarse = g.op("Conv", x, g.weights(4, 4, 1, 1, axis=0), g.constant(reals(4) / 1e3))
    g.expect(g.quantise(coarse, scale=1e-5), floats)
    pool = g.op("MaxPool", x, kernel_shape=[2, 2])
    g.expect(g.quantise(pool, zero=3), ["dequantize", "pool", "quantize"])
    g.expect(g.quantise(pool), ["pool"])


def test_products_and_sums_stay_in_codes():
    g = Qdq()
    x = g.input(3, 7)
    product = g.op("MatMul", x, g.weights(7, 7, axis=1))
    g.expect(product, ["integer_matmul"])
    g.expect(g.quantise(product), ["integer_matmul"])
    layer = g.op("Gemm", x, g.weights(7, 7, axis=0), g.constant(reals(7)), transB=1)
    g.expect(g.quantise(layer), ["integer_matmul"])
    for name in ("Add", "Mul"):
        g.expect(g.quantise(g.op(name, x, g.input(7, zero=5))), ["quantized_binary"])
        g.expect(g.quantise(g.op(name, x, x)), ["quantized_binary"])


def test_a_sum_that_passes_i32_keeps_its_sign():
    one, zero = F32(1), U8(0)
    names = ["x", "one", "zero", "w", "one", "zero", "scale", "zero"]
    feed = {"x": np.full((1, 40000), 255, U8)}
    constants = {"one": one, "zero": zero, "w": np.full((40000, 1), 255, U8), "scale": F32(2.601e7)}
    arrays = {name: np.asarray(value) for name, value in constants.items()}
    model = model_of([helper.make_node("QLinearMatMul", names, ["y"])], feed, arrays)
    assert runner_of(model).run_list(feed)[0].tolist() == [[100]]
