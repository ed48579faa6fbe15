"""Small files that make something other than a tensor large. The limit must stop each."""

import multiprocessing
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from tenon import Context, Model, Runner, Status, TenonError
from tests.onnx.graphs import runner_of

HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1]>'
LIMIT = 64 << 20
INPUTS = {"x": np.float32([1])}


def graph(constants, nodes):
    return f"g (float[1] x) => (y) <{constants}> {{ {nodes} }}"


def doubling(levels, leaf):
    """A model that calls the leaf 2^levels times."""
    bodies = [leaf] + [f"h = local.f{i}(x) y = local.f{i}(h)" for i in range(levels)]
    header = '<domain: "local", opset_import: ["": 21, "local": 1]>'
    functions = [f"{header} f{i} (x) => (y) {{ {body} }}" for i, body in enumerate(bodies)]
    return f"g (float[1] x) => (y) {{ y = local.f{levels}(x) }} {' '.join(functions)}"


def insertions(kept):
    """Eleven lists of 20 MB, each made from the one before. Those in `kept` are read at the end."""
    chain = " ".join(f"s{i + 1} = SequenceInsert(s{i}, x)" for i in range(10))
    lengths = " ".join(f"n{i} = SequenceLength(s{i})" for i in kept)
    largest = f"y = Max({', '.join(f'n{i}' for i in kept)})"
    return graph(
        "int64[1] n = {100000}",
        f"e = Expand(x, n) s0 = SplitToSequence(e) {chain} {lengths} {largest}",
    )


GREEDY = {
    "split": graph(
        "int64[1] n = {16000000}", "e = Expand(x, n) s = SplitToSequence(e) y = SequenceLength(s)"
    ),
    "split of a small tensor": graph(
        "int64[1] n = {4000000}", "e = Expand(x, n) s = SplitToSequence(e) y = SequenceLength(s)"
    ),
    "split of nothing": graph(
        "int64[2] n = {16000000, 0}",
        "e = Expand(x, n) s = SplitToSequence(e) y = SequenceLength(s)",
    ),
    "copies of a list": insertions(kept=range(11)),
    "mapped list": graph(
        "int64[1] n = {200000}",
        """e = Expand(x, n) s = SplitToSequence(e)
        t = SequenceMap(s) <body = b (float[1] v) => (float[1] w) { w = Neg(v) }>
        y = SequenceLength(t)""",
    ),
    "scan outputs": graph(
        "int64 trips = {100000000}, int64[1] n = {10000}",
        """y = Loop(trips, ) <body = b (int64 i, bool go) => (bool on, w) {
          on = Identity(go) w = Expand(x, n) }>""",
    ),
    "resizing tables": graph(
        "int64[4] n = {1, 1, 4, 4}, int64[4] sizes = {1, 1, 1, 3000000}",
        'e = Expand(x, n) y = Resize<mode = "linear">(e, , , sizes)',
    ),
    "graph": doubling(19, "y = Neg(x)"),
    "decomposed graph": doubling(15, "y = MeanVarianceNormalization<axes = [0]>(x)"),
    "plan": doubling(15, "y = Softmax(x)"),
    "plan of many operands": doubling(10, f"y = Sum({', '.join('x' * 300)})"),
}


def resident(key):
    return 1024 * int(re.search(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def attempt(path, results):
    context, before = Context(threads=1, memory_limit=LIMIT), resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    try:
        Runner(Model(path, context)).run_list(INPUTS)
        message = "it ran"
    except TenonError as error:
        message = str(error)
    results.put((message, resident("VmHWM") - before, context.memory().bytes_in_use))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("name", GREEDY)
def test_the_limit_stops_it_before_the_process_grows_much_further(name, tmp_path):
    onnx.save(onnx.parser.parse_model(HEADER + GREEDY[name]), tmp_path / "model.onnx")
    forking = multiprocessing.get_context("fork")
    results = forking.SimpleQueue()
    child = forking.Process(target=attempt, args=(tmp_path / "model.onnx", results))
    child.start()
    child.join()
    assert child.exitcode == 0
    message, growth, left = results.get()
    assert re.match(rf"OUT_OF_MEMORY: .*memory limit of {LIMIT} bytes", message)
    assert left == 0
    # A sanitizer keeps freed memory, and has a shadow of the rest.
    assert growth < 1.5 * LIMIT or "asan" in Path("/proc/self/maps").read_text()


def test_a_list_that_fits_is_joined_within_the_limit():
    source = graph(
        "int64[1] n = {200000}",
        "e = Expand(x, n) s = SplitToSequence(e) y = ConcatFromSequence<axis = 0>(s)",
    )
    runner = runner_of(onnx.parser.parse_model(HEADER + source), Context(memory_limit=LIMIT))
    for _ in range(2):
        np.testing.assert_array_equal(runner.run_list(INPUTS)[0], np.ones(200_000))


def test_a_list_is_freed_after_its_last_reader():
    runner = runner_of(
        onnx.parser.parse_model(HEADER + insertions([10])), Context(memory_limit=LIMIT)
    )
    assert runner.run_list(INPUTS) == [100_010]


def test_a_huge_shape_is_refused_without_being_copied():
    source = graph(
        "int64[1] n = {1099511627776}",
        "i = Cast<to = 7>(x) e = Expand(i, n) y = Reshape(x, e)",
    )
    runner = runner_of(onnx.parser.parse_model(HEADER + source), Context(memory_limit=LIMIT))
    with pytest.raises(TenonError, match=r"\(Reshape\)") as refusal:
        runner.run_list(INPUTS)
    assert refusal.value.status != Status.OUT_OF_MEMORY


def test_without_a_limit_what_the_machine_lacks_is_refused():
    meminfo = Path("/proc/meminfo").read_text()
    total = sum(int(size) for size in re.findall(r"(?:Mem|Swap)Total:\s*(\d+)", meminfo)) * 1024
    source = graph(f"int64[1] n = {{{total // 4}}}", "y = Expand(x, n)")
    with pytest.raises(TenonError, match=r"OUT_OF_MEMORY: .* the (machine|cgroup) has only"):
        runner_of(onnx.parser.parse_model(HEADER + source)).run_list(INPUTS)


def branches(nodes, count):
    """That many Ifs, each of which works out `t` from constants."""
    branch = f"then_branch = a () => (t) {{ {nodes} }}, else_branch = b () => (t) {{ t = Neg(x) }}"
    ifs = " ".join(f"y{i} = If(c) <{branch}>" for i in range(count))
    outputs = ", ".join(f"y{i}" for i in range(count))
    return f"g (float[1] x) => ({outputs}) {{ c = Cast<to = 9>(x) {ifs} }}"


def filled(*shape):
    lengths = ", ".join(map(str, shape))
    return f"n = Constant<value_ints = [{lengths}]>() v = ConstantOfShape(n)"


def unfolded(source, op):
    runner = runner_of(onnx.parser.parse_model(HEADER + source))
    runner.run_list(INPUTS)
    return sum(step.op == op for step in runner.profile_steps())


def test_subgraphs_share_the_folding_budget_for_memory():
    assert unfolded(branches(f"{filled(2_500_000)} t = Identity(v)", 4), "ConstantOfShape") == 3


def test_subgraphs_share_the_folding_budget_for_work():
    assert unfolded(branches(f"{filled(1, 4500, 1)} t = DFT(v)", 4), "DFT") == 3


def test_quantised_weights_are_folded_though_they_outgrow_the_file():
    nodes = "w = DequantizeLinear(codes, scale) y = Mul(x, w)"
    model = onnx.parser.parse_model(HEADER + graph("float scale = {0.5}", nodes))
    codes = np.full(9 << 20, 3, np.int8)
    model.graph.initializer.append(onnx.numpy_helper.from_array(codes, "codes"))
    runner = runner_of(model)
    assert np.all(runner.run_list(INPUTS)[0] == 1.5)
    assert [step.op for step in runner.steps()] == ["Mul"]


def test_each_branch_does_not_get_its_own_copy_of_a_captured_constant():
    weights = np.ones(1 << 20, np.float32)
    model = onnx.parser.parse_model(HEADER + branches("t = Neg(w)", 20))
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    context = Context()
    runner = runner_of(model, context)
    assert context.memory().peak_bytes < 4 * weights.nbytes + (16 << 20)
    np.testing.assert_array_equal(runner.run_list(INPUTS), [-weights] * 20)
