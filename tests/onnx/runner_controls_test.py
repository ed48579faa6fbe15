"""What an embedding program asks of a model, on files that only the onnx package can write."""

import itertools
import json
import re
import threading

import numpy as np
import onnx
import pytest
from onnx import helper

from tenon import Canceller, Model, Runner, Status, TenonError
from tests.onnx.graphs import model_of, runner_of

HEADER = '<ir_version: 10, opset_import: ["": 21]>'
LOOP = """
g (int64 trips, float[2] x) => (float[2] y) {
  y = Loop(trips, , x) <body = b (int64 i, bool go, float[2] v) => (bool on, float[2] w) { %s }>
}"""
BODIES = ["on = Identity(go) w = Neg(v)", "on = Identity(go) w = Identity(v)"]
X = np.float32([1, 2])
FOR_EVER, TWICE = ({"trips": np.array(trips, np.int64), "x": X} for trips in (2**63 - 1, 2))
AWKWARD = '../a"]; \\N &lt; \x1b[2J\u009b\né'


def loop(body):
    return runner_of(onnx.parser.parse_model(HEADER + LOOP % body))


def stops(runner, status):
    with pytest.raises(TenonError) as stop:
        runner.run_list(FOR_EVER)
    assert stop.value.status == status


def dump(runner, inputs, folder):
    runner.dump(inputs, folder)
    return {path.name: np.load(path) for path in sorted(folder.iterdir())}


def awkward(tmp_path):
    nodes = [
        helper.make_node("Transpose", ["x"], [AWKWARD], AWKWARD),
        helper.make_node("Cast", [AWKWARD], ["narrow"], to=onnx.TensorProto.BFLOAT16),
        helper.make_node("Flatten", ["narrow"], ["flat"]),
        helper.make_node("Cast", ["flat"], ["whole"], to=onnx.TensorProto.INT32),
        helper.make_node("NonZero", ["whole"], ["where"]),
        helper.make_node("Size", ["where"], ["y"]),
    ]
    inputs = {"x": np.float32([[0, 1, 2], [3, 0, 5]])}
    onnx.save(model_of(nodes, inputs, {}), tmp_path / "model.onnx")
    model = Model(tmp_path / "model.onnx")
    return model, Runner(model, time_steps=True), inputs


@pytest.mark.parametrize("body", BODIES)
def test_an_endless_loop_stops_at_its_deadline(body):
    runner = loop(body)
    runner.set_deadline(0.02)
    stops(runner, Status.DEADLINE_EXCEEDED)
    runner.set_deadline(None)
    np.testing.assert_array_equal(runner.run_list(TWICE)[0], X)


@pytest.mark.parametrize("body", BODIES)
def test_an_endless_loop_is_cancelled_from_another_thread(body):
    runner, canceller = loop(body), Canceller()
    runner.set_canceller(canceller)
    timer = threading.Timer(0.02, canceller.cancel)
    timer.start()
    stops(runner, Status.CANCELLED)
    timer.join()
    del canceller, timer
    stops(runner, Status.CANCELLED)
    runner.set_canceller(None)
    np.testing.assert_array_equal(runner.run_list(TWICE)[0], X)


def test_a_dump_holds_each_value_and_stays_in_its_folder(tmp_path):
    _, runner, inputs = awkward(tmp_path)
    files = dump(runner, inputs, tmp_path / "new" / "dump é")
    assert all(re.fullmatch(r"\d{5}_[\w-]+\.npy", name, re.ASCII) for name in files)
    turned, narrow, _, whole, where, *_, size = files.values()
    np.testing.assert_array_equal(turned, inputs["x"].T, strict=True)
    np.testing.assert_array_equal(narrow, inputs["x"].T, strict=True)
    np.testing.assert_array_equal(whole, inputs["x"].T.astype(np.int32), strict=True)
    np.testing.assert_array_equal(where, np.array(np.nonzero(whole)), strict=True)
    np.testing.assert_array_equal(size, np.array(8), strict=True)
    with pytest.raises(TenonError, match="is not empty"):
        dump(runner, inputs, tmp_path / "new")
    with pytest.raises(TenonError, match=r"cannot make the folder '.*model\.onnx"):
        dump(runner, inputs, tmp_path / "model.onnx")


def test_a_dump_follows_each_trip_of_a_loop(tmp_path):
    files = dump(loop(BODIES[0]), TWICE, tmp_path)
    assert [x.tolist() for name, x in files.items() if name.endswith("_w.npy")] == [
        [-1, -2],
        [1, 2],
    ]
    assert list(files)[-1].endswith("_y.npy")


def test_a_trace_has_each_step_in_order_under_its_own_name(tmp_path):
    _, runner, inputs = awkward(tmp_path)
    runner.run_list(inputs)
    events = json.loads(runner.trace())["traceEvents"]
    assert [(event["args"]["node"], event["name"], event["cat"]) for event in events] == [
        (step.node, step.op, step.algorithm) for step in runner.steps()
    ]
    assert events[0]["args"]["node"] == AWKWARD
    spans = [(round(event["ts"] * 1e3), round(event["dur"] * 1e3)) for event in events]
    assert all(sum(earlier) <= later[0] for earlier, later in itertools.pairwise(spans))


NESTED = """
g (float[3, 2] x) => (float[2] y, float[3, 2] z) <int64 trips = {5}, int64 two = {2}> {
  z = Scan(x) <num_scan_inputs = 1, body = s (float[2] row) => (float[2] root) { root = Sqrt(row) }>
  start = Constant<value_floats = [1.0, 2.0]>()
  y = Loop(trips, , start) <body = b (int64 i, bool go, float[2] v) => (bool go, float[2] w) {
    early = Less(i, two)
    w = If(early) <then_branch = t () => (float[2] p) { p = Abs(v) },
                   else_branch = e () => (float[2] q) { q = Neg(v) }>
  }>
}"""


@pytest.fixture
def nested(tmp_path):
    onnx.save(onnx.parser.parse_model(HEADER + NESTED), tmp_path / "model.onnx")
    runner = Runner(Model(tmp_path / "model.onnx"), time_steps=True)
    for _ in range(2):
        runner.run_list({"x": np.ones((3, 2), np.float32)})
    return runner


def test_a_profile_opens_subgraphs_and_counts_each_moment_once(nested):
    steps = nested.profile_steps()
    inner = [s for s in steps if s.parent is not None and s.op != "Identity"]
    assert [(s.op, steps[s.parent].op, s.calls) for s in inner] == [
        ("Sqrt", "Scan", 3),
        ("Less", "Loop", 5),
        ("If", "Loop", 5),
        ("Abs", "If", 2),
        ("Neg", "If", 3),
    ]
    assert all(s.nanoseconds > 0 and (s.algorithm == "runtime") == (s.op == "If") for s in inner)
    assert [s.op for s in nested.steps()] == [s.op for s in steps if s.parent is None]
    assert sum(s.nanoseconds for s in nested.steps()) == sum(s.nanoseconds for s in steps)


def test_a_table_names_the_path_to_an_inner_step_and_a_trace_nests_it(nested):
    assert re.search(r"Neg +y > w > q \(3 calls\)", nested.profile())
    events = json.loads(nested.trace())["traceEvents"]
    starts = [round(event["ts"] * 1e3) for event in events]
    ends = [round((event["ts"] + event["dur"]) * 1e3) for event in events]
    steps = nested.profile_steps()
    assert [event["name"] for event in events] == [step.op for step in steps]
    for i, step in enumerate(steps):
        if step.parent is not None:
            assert starts[step.parent] <= starts[i] <= ends[i] <= ends[step.parent]
        assert all(ends[j] <= starts[i] for j in range(i) if steps[j].parent == step.parent)


def test_names_stay_text_in_a_table_and_in_graphviz(tmp_path):
    model, runner, inputs = awkward(tmp_path)
    runner.run_list(inputs)
    table = runner.profile()
    assert len(table.splitlines()) == 1 + len(runner.steps())
    assert r'../a"]; \N &lt; \x1b[2J\x9b\x0aé' in table
    graph = model.graphviz()
    assert r'"Transpose" + "\n" + "../a\"]; \\N &amp;lt; \\x1b[2J\\x9b\\x0aé"]' in graph
    assert "n_0 -> n_1;" in graph
