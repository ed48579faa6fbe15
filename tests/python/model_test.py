"""Models from Python. The test of the wheel runs this too, so it imports no other test."""

import gc
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx.parser
import pytest
from numpy.testing import assert_array_equal

import tenon
from tenon import Context, Model, Port, Runner, Status, TenonError

HEADER = '<ir_version: 10, opset_import: ["": 21], metadata_props: ["labels": "é,b"]>'
DENSE = """g (float[batch, 3] x) => (float[batch, 2] y, z) <float[3, 2] w = {1, 0, 1, 3, 2, -9}> {
  z = MatMul(x, w)  y = Relu(z)
}"""
W = np.float32([[1, 0], [1, 3], [2, -9]])
X = np.arange(12, dtype=np.float32).reshape(4, 3)


def load(graph=DENSE, context=None, **options):
    return Model(onnx.parser.parse_model(HEADER + graph).SerializeToString(), context, **options)


class Foreign:
    """Another library's tensor."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


class OldForeign(Foreign):
    def __dlpack__(self, stream=None):
        return self._array.__dlpack__()


def test_a_file_runs_and_describes_itself(tmp_path):
    path = tmp_path / "modèle.onnx"
    path.write_bytes(onnx.parser.parse_model(HEADER + DENSE).SerializeToString())
    model = Model(str(path))
    outputs = model.run({"x": X})
    assert list(outputs) == ["y", "z"]
    assert_array_equal(outputs["y"], np.maximum(X @ W, 0))
    assert model.inputs == {"x": Port("float32", ("batch", 3), False, False)}
    assert model.outputs["z"].shape is None
    assert model.metadata == {"labels": "é,b"}
    assert Model(path, shapes={"x": (2, 3)}).inputs["x"].shape == (2, 3)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda x: np.ascontiguousarray(x[::-1])[::-1],
        lambda x: x.astype(">f4"),
        lambda x: np.frombuffer(b"." + x.tobytes(), np.float32, offset=1).reshape(x.shape),
        lambda x: x.tolist(),
        lambda x: x.astype(int).tolist(),
        memoryview,
        Foreign,
        OldForeign,
    ],
)
def test_each_form_of_an_input_gives_the_same(form):
    assert_array_equal(load().run({"x": form(X)})["z"], X @ W)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign, OldForeign])
def test_a_bound_run_uses_the_callers_memory(wrap):
    x, z, runner = X.copy(), np.zeros((2, 4), np.float32).T, Runner(load())
    run = runner.bind({"x": wrap(x)}, {"z": z})
    x += 1
    del x
    gc.collect()
    run()
    assert_array_equal(z, (X + 1) @ W)
    assert_array_equal(runner.output("y"), np.maximum(z, 0))


def test_an_output_is_the_librarys_memory_and_keeps_it_alive():
    context, x = Context(), np.ones((100_000, 3), np.float32)
    model = load(context=context)
    part = model.run({"x": x})["z"][1:]
    model.run({"x": x * 2})
    del model
    gc.collect()
    assert context.memory().bytes_in_use >= part.nbytes
    assert_array_equal(part, x[1:] @ W)
    part += 1
    del part
    assert context.memory().bytes_in_use == 0


def test_sequences_scalars_and_absent_values():
    model = load("""g (seq(int32[?]) list, int32 n, optional(float[1]) maybe) => (longer, has) {
      longer = SequenceInsert(list, n)  has = OptionalHasElement(maybe)
    }""")
    outputs = model.run({"list": [[1, 2], np.int32([3])], "n": 4, "maybe": None})
    assert [each.tolist() for each in outputs["longer"]] == [[1, 2], [3], 4]
    assert not outputs["has"]
    for number in (0.5, 2**31):
        with pytest.raises(TenonError, match="input 'n': its numbers do not fit int32"):
            model.run({"list": [], "n": number})


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Model("absent.onnx"), "NOT_FOUND.*absent.onnx"),
        (lambda: Model(b"\x0a\xff"), "INVALID"),
        (lambda: Model("a\0b"), "holds a NUL"),
        (lambda: load().run({}), "'x'"),
        (lambda: load().run({"x": X, "other": X}), "'other'"),
        (lambda: load().run({"x": X.astype(np.int8)}), "i8"),
        (lambda: load().run({"x": X.astype(complex)}), "input 'x'.*complex128"),
        (lambda: load().run({"x": [["a"]]}), "input 'x'.*U1"),
        (lambda: load().run({"x": np.zeros((1,) * 9)}), "rank 9"),
        (lambda: Runner(load()).bind({"x": X}, {"y": np.broadcast_to(X, (1, 4, 3))}), "writable"),
        (lambda: Context(threads=2**32), "threads is out of range"),
        (lambda: Runner(load()).set_deadline(-1), "-1 seconds"),
        (lambda: Runner(X), "needs a Model"),
        (lambda: load(context=Runner(load())), "needs a Context"),
    ],
)
def test_a_mistake_is_named(action, message):
    with pytest.raises((TenonError, TypeError), match=message):
        action()


def test_an_error_crosses_processes():
    error = pickle.loads(pickle.dumps(TenonError(Status.INVALID, "why")))
    assert (error.status, str(error)) == (Status.INVALID, "INVALID: why")


@pytest.mark.parametrize("shared", [load, lambda: Runner(load())], ids=["model", "runner"])
def test_threads_share_one(shared):
    run, inputs = shared().run, [np.tile(X, (count, 1)) for count in range(1, 400)]
    with ThreadPoolExecutor(4) as pool:
        for x, outputs in zip(inputs, pool.map(lambda x: run({"x": x}), inputs), strict=True):
            assert_array_equal(outputs["z"], x @ W)


def test_state_is_carried():
    runner = Runner(load("g (float[1] x, float[1] s) => (y, new_s) {new_s = Add(s, x) y = Neg(s)}"))
    runner.keep_state()
    assert [runner.run({"x": [2]}) for _ in range(3)] == [{"y": 0}, {"y": -2}, {"y": -4}]


def test_verifying_tuning_and_profiles():
    runner = Runner(load(keep_weights=True), time_steps=True)
    report = runner.verify({"x": X})
    assert report
    assert [step.op for step in report.steps] == ["MatMul", "Relu"]
    assert [output.name for output in report.outputs] == ["y", "z"]
    overflowed = runner.verify({"x": X * np.float32(3e37)})
    assert not overflowed
    assert overflowed.first_non_finite_node == "z"
    assert runner.tune({"x": X})[0].winner in tenon.catalog.describe("MatMul").algorithms
    runner.run({"x": X})
    assert "MatMul" in runner.profile()
    assert len(json.loads(runner.trace())["traceEvents"]) == len(runner.steps()) == 2


def test_the_policy_reaches_the_kernels():
    for backend in (tenon.Backend.NAIVE, tenon.Backend.SIMD):
        runner = Runner(load(context=Context(backend=backend, reproducible=True)))
        runner.run({"x": X})
        assert runner.steps()[0].algorithm.startswith(backend.name.lower())
