"""Cancels and deadlines inside steps and loads. What is stopped here would otherwise take hours."""

import ctypes
import itertools
import threading

import numpy as np
import onnx
import pytest
from onnx import helper

from tenon import Backend, Canceller, Context, Model, Runner, Status, TenonError
from tenon._library import call
from tenon._ports import Feed
from tests.onnx.graphs import model_of, runner_of

node = helper.make_node


def ones(*shape):
    return np.broadcast_to(np.float32(1), shape)


def status_of(action):
    try:
        action()
    except TenonError as error:
        return error.status
    return None


LONG_STEPS = {
    "Einsum": ({"equation": "a,b,c,d->"}, [ones(1000)] * 4),
    "ReduceSum": ({}, [ones(1 << 20, 1 << 20)]),
    "ArgMax": ({}, [ones(1 << 40)]),
    "MatMul": ({}, [ones(1 << 10, 1 << 30), ones(1 << 30, 1 << 10)]),
    "Conv": ({}, [ones(1, 1, 2000, 2000), ones(1, 1, 1000, 1000)]),
    "MaxPool": ({"kernel_shape": [1000, 1000]}, [ones(1, 1, 2000, 2000)]),
    "DFT": ({}, [ones(1, 1_000_003, 1)]),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", LONG_STEPS)
def test_a_deadline_stops_a_naive_step(name, threads):
    attributes, operands = LONG_STEPS[name]
    inputs = {f"x{i}": x for i, x in enumerate(operands)}
    model = model_of([node(name, list(inputs), ["y"], **attributes)], inputs, {})
    runner = runner_of(model, Context(threads=threads, backend=Backend.NAIVE))
    runner.set_deadline(0.02)
    with pytest.raises(TenonError, match=rf"DEADLINE_EXCEEDED: .*\({name}\): the run passed its"):
        runner.run_list(inputs)


def test_another_thread_cancels_a_step_and_the_runner_works_afterwards():
    source = """<ir_version: 10, opset_import: ["": 21]>
    g (float[N, N] x) => (float y) { y = ReduceSum<keepdims = 0>(x) }"""
    runner, canceller = runner_of(onnx.parser.parse_model(source)), Canceller()
    runner.set_canceller(canceller)
    timer = threading.Timer(0.02, canceller.cancel)
    timer.start()
    assert status_of(lambda: runner.run_list({"x": ones(1 << 20, 1 << 20)})) == Status.CANCELLED
    timer.join()
    runner.set_canceller(None)
    assert runner.run_list({"x": ones(9, 9)}) == [81]


def test_a_run_that_is_stopped_after_its_last_step_fails_and_leaves_no_outputs():
    x = np.float32([1, 2])
    runner, canceller = runner_of(model_of([node("Neg", ["x"], ["y"])], {"x": x}, {})), Canceller()
    runner.set_canceller(canceller)
    after_step = ctypes.CFUNCTYPE(ctypes.c_int32)(lambda: canceller.cancel() or 0)
    inputs = Feed({}, {"x": x}).tensors()
    with pytest.raises(TenonError, match="CANCELLED: the run was cancelled"):
        call("tenon_runner_run_observed", runner, *inputs, after_step, None)
    with pytest.raises(TenonError, match="the latest one failed"):
        runner.output("y")


@pytest.fixture
def network(tmp_path):
    """A file with folding, packing, staging, tables and a shape from data, and its input."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1, 32, 16, 40), np.float32)
    constants = {
        "w": rng.standard_normal((32, 32, 3, 3), np.float32),
        "m": rng.standard_normal((300, 80), np.float32),
        "scales": np.float32([1, 1, 2, 2]),
    }
    nodes = [
        node("Neg", ["w"], ["folded"]),
        node("Conv", ["x", "folded"], ["conv"], pads=[1] * 4),
        node("Resize", ["conv", "", "scales"], ["large"], mode="linear"),
        node("Transpose", ["m"], ["turned"]),
        node("MatMul", ["large", "turned"], ["product"]),
        node("Softmax", ["product"], ["y"]),
        node("Relu", ["conv"], ["positive"]),
        node("NonZero", ["positive"], ["places"]),
        node("Neg", ["places"], ["z"]),
    ]
    onnx.save(model_of(nodes, {"x": x}, constants, ["y", "z"]), tmp_path / "model.onnx")
    return tmp_path / "model.onnx", {"x": x}


def rising_times():
    return (1e-6 * 1.4**step for step in itertools.count())


def assert_same(got, expected):
    for ours, theirs in zip(got, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("planned", [False, True])
@pytest.mark.parametrize("backend", [Backend.AUTO, Backend.XNNPACK])
def test_wherever_a_run_stops_the_next_is_right(network, backend, planned):
    path, inputs = network
    model = Model(path, Context(threads=2, backend=backend))
    fresh = Runner(model)
    expected, algorithms = fresh.run_list(inputs), [step.algorithm for step in fresh.steps()]
    for seconds in rising_times():
        runner = Runner(model)
        if planned:
            runner.run_list({"x": -inputs["x"]})
        runner.set_deadline(seconds)
        status = status_of(runner.bind(inputs))
        if status is None:
            assert_same([runner.output("y"), runner.output("z")], expected)
            break
        assert status == Status.DEADLINE_EXCEEDED
        runner.set_deadline(None)
        assert_same(runner.run_list(inputs), expected)
        assert [step.algorithm for step in runner.steps()] == algorithms
    assert seconds > 1e-5


def test_a_load_stops_anywhere_and_leaves_nothing_or_else_is_whole(network):
    path, inputs = network
    context, expected = Context(), Runner(Model(path)).run_list(inputs)
    for seconds in rising_times():
        try:
            model = Model(path, context, time_limit=seconds)
            break
        except TenonError as error:
            message = str(error)
        assert message.startswith("DEADLINE_EXCEEDED")
        assert message.endswith("the load passed its deadline")
        assert context.memory().bytes_in_use == 0
    assert seconds > 1e-5
    assert_same(Runner(model).run_list(inputs), expected)


def test_a_loads_canceller_does_not_reach_its_runs(network):
    path, inputs = network
    canceller = Canceller()
    model = Model(path, canceller=canceller)
    canceller.cancel()
    assert_same(Runner(model).run_list(inputs), Runner(Model(path)).run_list(inputs))
    with pytest.raises(TenonError, match="CANCELLED: the load was cancelled"):
        Model(path, canceller=canceller)


def test_stopped_tuning_caches_no_winner(tmp_path):
    x, w = ones(1, 64, 300, 300), np.ones((64, 64, 3, 3), np.float32)
    cache = tmp_path / "cache"
    model = model_of([node("Conv", ["x", "w"], ["y"])], {"x": x}, {"w": w})
    runner = runner_of(model, Context(threads=1, tuning_cache=cache))
    runner.set_deadline(0.03)  # Tuning samples for twice as long at the least.
    assert status_of(lambda: runner.tune({"x": x})) == Status.DEADLINE_EXCEEDED
    assert not cache.exists() or "Conv" not in cache.read_text()
