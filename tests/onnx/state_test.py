"""State of other kinds than a growing cache, each against the same model fed by hand."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from tenon import TenonError
from tests.onnx.graphs import runner_of
from tests.onnx.microsoft import reals

node = helper.make_node
TABLE = numpy_helper.from_array(reals(4), "table")
# It comes last, and fails on a bad index.
LOOK_UP = node("Gather", ["table", "index"], ["picked"])
GOOD, BAD = {"index": np.array(0)}, {"index": np.array(9)}


def port(name, *shape, dtype=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def graph_of(nodes, inputs, outputs, constants=()):
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    return helper.make_graph(nodes, "test", inputs, results, constants)


def runner_for(nodes, inputs, outputs):
    ports = [*inputs, port("index", dtype=TensorProto.INT64)]
    graph = graph_of([*nodes, LOOK_UP], ports, [*outputs, "picked"], [TABLE])
    opsets = [helper.make_opsetid("", 24), helper.make_opsetid("com.microsoft", 1)]
    return runner_of(helper.make_model(graph, opset_imports=opsets))


def recurrent(state="state", following="stateN"):
    nodes = [node("Add", [state, "x"], ["y"]), node("Tanh", ["y"], [following])]
    return runner_for(nodes, [port("x", "n", 3), port(state, 2, "n", 3)], ["y", following])


def test_recurrent_state_starts_as_zeros_for_the_batch():
    runner = recurrent()
    runner.keep_state()
    for batch in (2, 5):
        runner.reset_state()
        with pytest.raises(TenonError, match="index"):
            runner.run_list({"x": reals(7, 3), **BAD})
        state = np.zeros((2, batch, 3), np.float32)
        for x in reals(4, batch, 3):
            with pytest.raises(TenonError, match="index"):
                runner.run_list({"x": x + 1, **BAD})
            np.testing.assert_allclose(runner.run_list({"x": x, **GOOD})[0], state + x, atol=1e-6)
            state = np.tanh(state + x)
    with pytest.raises(TenonError, match="can be reset but not cut back"):
        runner.truncate_state(0)


@pytest.mark.parametrize(
    ("state", "following"),
    [("h", "hn"), ("c0", "cn"), ("past_0", "present_0"), ("m_in", "m_out"), ("cache", "new_cache")],
)
def test_pairs_are_found_by_their_names(state, following):
    runner = recurrent(state, following)
    runner.keep_state()
    assert runner.state_pairs() == {state: following}


def test_other_pairs_must_be_given():
    runner = recurrent("before", "after")
    with pytest.raises(TenonError, match="give the pairs"):
        runner.keep_state()
    with pytest.raises(TenonError, match="afterwards"):
        runner.keep_state(pairs={"before": "afterwards"})
    with pytest.raises(TenonError, match="in two pairs"):
        runner.keep_state(pairs={"before": "after", "x": "after"})
    runner.keep_state(pairs={"before": "after"})
    runner.set_state("before", np.ones((2, 1, 3), np.float32))
    assert (runner.run_list({"x": np.ones((1, 3), np.float32), **GOOD})[0] == 2).all()


@pytest.mark.parametrize("reads_past", [False, True])
@pytest.mark.parametrize("length", [6, "free"])
def test_a_scattered_cache_is_put_back_after_a_failure(length, reads_past):
    nodes = [
        node("TensorScatter", ["past_k", "x", "at"], ["present_k"], mode="circular"),
        node("Sub", ["present_k", "past_k"], ["y"])
        if reads_past
        else node("Neg", ["present_k"], ["y"]),
    ]
    inputs = [
        port("x", 2, 3, "s", 4),
        port("at", 2, dtype=TensorProto.INT64),
        port("past_k", 2, 3, length, 4),
    ]
    by_hand, kept = (runner_for(nodes, inputs, ["y", "present_k"]) for _ in range(2))
    kept.keep_state(6)
    cache = np.zeros((2, 3, 6, 4), np.float32)
    for count, at in [(4, [0, 1]), (1, [4, 0]), (3, [5, 10]), (6, [2, 3])]:
        feed = {"x": reals(2, 3, count, 4), "at": np.array(at), **GOOD}
        with pytest.raises(TenonError, match="index"):
            kept.run_list({**feed, "at": np.array(at) + 3, **BAD})
        y, cache, _ = by_hand.run_list({**feed, "past_k": cache})
        np.testing.assert_array_equal(kept.run_list(feed)[0], y)
        np.testing.assert_array_equal(kept.state("past_k"), cache)
    # It is seeded by a copy only if the old cache must outlast it.
    assert (kept.steps()[0].copied_bytes != 0) == reads_past


def test_rows_that_group_query_attention_overwrites_are_put_back():
    operands = ["x", "", "", "past_k", "past_v", "last", "total"]
    settings = {"domain": "com.microsoft", "num_heads": 2, "kv_num_heads": 2}
    outputs = ["y", "present_k", "present_v"]
    counts = [port("last", 1, dtype=TensorProto.INT32), port("total", dtype=TensorProto.INT32)]
    inputs = [port("x", 1, "s", 48), *counts, *(port(f"past_{k}", 1, 2, "p", 8) for k in "kv")]
    runner = runner_for(
        [node("GroupQueryAttention", operands, outputs, **settings)], inputs, outputs
    )
    runner.keep_state(9)

    def feed(count, total):
        return {
            "x": reals(1, count, 48),
            "last": np.int32([total - 1]),
            "total": np.array(total, np.int32),
        }

    runner.run_list({**feed(5, 5), **GOOD})
    before = runner.state("past_v")
    with pytest.raises(TenonError, match="index"):
        runner.run_list({**feed(4, 7), **BAD})
    np.testing.assert_array_equal(runner.state("past_v"), before)


@pytest.mark.parametrize("leaves_as", ["empty", "identity"])
def test_a_merged_decoder_keeps_its_cross_cache(leaves_as):
    def branch(keys, cross, reads):
        sums = [node("ReduceSum", [name], [f"{name}_sum"]) for name in reads]
        nodes = [keys, cross, *sums, node("Add", [each.output[0] for each in sums], ["sum"])]
        return graph_of(nodes, [], ["sum", "k", "c"])

    empty = numpy_helper.from_array(np.zeros((0, 1, 4), np.float32))
    left = (
        node("Constant", [], ["c"], value=empty)
        if leaves_as == "empty"
        else node("Identity", ["past_c"], ["c"])
    )
    first = branch(node("Abs", ["x"], ["k"]), node("Abs", ["heard"], ["c"]), ["k", "c"])
    later = branch(node("Concat", ["past_k", "x"], ["k"], axis=1), left, ["k", "past_c"])
    outputs = ["y", "present_k", "present_c"]
    choice = node("If", ["cached"], outputs, then_branch=later, else_branch=first)
    inputs = [port(name, "b", f"{name}_length", 4) for name in ("x", "heard", "past_k", "past_c")]
    runner = runner_for([choice], [*inputs, port("cached", dtype=TensorProto.BOOL)], outputs)
    runner.keep_state(8)
    for frames in (20, 11):
        runner.reset_state()
        xs, heard = reals(2, 8, 4, low=0), reals(2, frames, 4, low=0)
        for start, end in [(0, 3), (3, 4), (4, 8), (2, 5)]:
            runner.truncate_state(start)
            feed = {
                "x": xs[:, start:end],
                "heard": heard * (start == 0),
                "cached": np.array(start > 0),
            }
            with pytest.raises(TenonError, match="index"):
                runner.run_list({**feed, "heard": heard + 1, "cached": np.array(False), **BAD})
            y, _ = runner.run_list({**feed, **GOOD})
            assert y.item() == pytest.approx(xs[:, :end].sum() + heard.sum())
        np.testing.assert_array_equal(runner.state("past_c"), heard)
        assert [step.node for step in runner.steps() if step.algorithm == "simd.copy"] == ["y"]
