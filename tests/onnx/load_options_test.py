"""Inputs with defaults, scalars of another rank, and later opsets, against ONNX Runtime."""

import numpy as np
import onnx
import pytest

from tenon import Model, Runner, TenonError
from tests.onnx.graphs import onnx_runtime_outputs

GAIN = """g (T[2] x, T[N] gain, T bias) => (T[2] y) <T[1] gain = {0}, T bias = {0}> {
  twice = Add(gain, gain)
  scaled = Mul(x, twice)
  y = Add(scaled, bias)
}"""
X = np.float32([1, 2])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def save(source, path, opset=21):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> {source}')
    onnx.save(model, path)
    return model


def save_gain(path, dtype=np.float32):
    model = save(GAIN.replace("T", "float" if dtype == np.float32 else "float16"), path)
    for tensor, value in zip(model.graph.initializer, ([2], 10), strict=True):
        tensor.CopyFrom(onnx.numpy_helper.from_array(np.array(value, dtype), tensor.name))
    onnx.save(model, path)
    return model


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("passes", [False, True])
def test_a_default_can_be_fed_and_comes_back_when_it_is_not(path, passes, dtype):
    model = save_gain(path, dtype)
    loaded = Model(path, passes=passes, overridable=["bias", "x", "gain", "bias"])
    assert list(loaded.inputs) == ["x", "bias", "gain"]
    runner = Runner(loaded)
    for more in ({}, {"gain": [3]}, {"gain": [3, 4], "bias": 1}, {}):
        feed = {name: np.array(value, dtype) for name, value in ({"x": X} | more).items()}
        np.testing.assert_array_equal(runner.run_list(feed), onnx_runtime_outputs(model, feed))
    assert "If" not in [step.op for step in runner.steps()]
    with pytest.raises(TenonError, match="input 'bias': expected dtype"):
        runner.run_list({"x": X.astype(dtype), "bias": np.array(1)})


def test_a_default_is_folded_unless_the_load_names_it(path):
    save_gain(path)
    runner = Runner(Model(path, overridable=["bias"]))
    np.testing.assert_array_equal(runner.run_list({"x": X})[0], [14, 18])
    assert "twice" not in [step.node for step in runner.steps()]
    with pytest.raises(TenonError, match=r"NOT_FOUND: input 'gain' .* option overridable_inputs"):
        runner.run_list({"x": X, "gain": np.float32([3])})
    with pytest.raises(TenonError, match=r"NOT_FOUND: .* 'twice'; it has 'gain', 'bias'"):
        Model(path, overridable=["twice"])


def test_a_fed_default_reaches_weights_shapes_and_subgraphs(path):
    model = save(
        """g (float[1, 2] x, float[2, 2] w, int64[2] shape, bool c) => (y)
          <float[2, 2] w = {1, 0, 0, 1}, int64[2] shape = {1, 2}, bool c = {1}> {
          p = MatMul(x, w)
          r = Reshape(p, shape)
          y = If(c) <then_branch = t () => (float[A, B] a) { a = Identity(r) },
                     else_branch = e () => (float[A, B] b) { b = Mul(r, w) }>
        }""",
        path,
    )
    runner = Runner(Model(path, overridable=["w", "shape", "c"]))
    fed = {"w": np.float32([[1, 2], [3, 4]]), "shape": np.array([2, 1]), "c": np.array(False)}
    for more in ({}, fed, {"c": fed["c"]}):
        feed = {"x": X[None]} | more
        np.testing.assert_array_equal(runner.run_list(feed), onnx_runtime_outputs(model, feed))


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
def test_a_scalar_may_be_fed_as_one_element(path, shape):
    model = save("g (float[2, 2] x, float s) => (y) { y = Mul(x, s) }", path)
    feed = {"x": np.stack([X, X]), "s": np.full(shape, 3, np.float32)}
    np.testing.assert_array_equal(
        Runner(Model(path)).run_list(feed), onnx_runtime_outputs(model, feed)
    )


def test_other_changes_of_rank_are_refused(path):
    model = save("g (float[1] x, float s) => (y) { y = Mul(x, s) }", path)
    runner, scalar = Runner(Model(path)), np.array(3, np.float32)
    with pytest.raises(TenonError, match=r"input 's': expected shape \[\], got \[2\]"):
        runner.run_list({"x": X[:1], "s": X})
    with pytest.raises(TenonError, match=r"input 'x': expected shape \[1\], got \[\]"):
        runner.run_list({"x": scalar, "s": scalar})
    with pytest.raises(Exception, match="Invalid rank"):
        onnx_runtime_outputs(model, {"x": scalar, "s": scalar})


def test_a_later_opset_is_read_only_on_request(path):
    save("g (float[2] x) => (y) { y = Neg(x) }", path, opset=99)
    with pytest.raises(TenonError, match=r"UNSUPPORTED: .*assume_newest_opset"):
        Model(path)
    np.testing.assert_array_equal(
        Runner(Model(path, assume_newest_opset=True)).run_list({"x": X}), [-X]
    )
    save("g (float[2] x) => (y) { y = Unheard(x) }", path, opset=99)
    with pytest.raises(TenonError, match=r"UNSUPPORTED: .*Unheard"):
        Model(path, assume_newest_opset=True)
