"""What a call and a node cost when there is next to nothing to compute."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

import tenon
from tests.bench import speed
from tests.bench.answers import Reference
from tests.bench.contest import Bench, Figures
from tests.bench.engines import TENON
from tests.bench.report import judged, print_section

SHORT, LONG = 2, 1002
LIMIT_MICROSECONDS = 1
INPUTS = {"x0": np.array([[0, 1, 2, 3]], np.float32), "y": np.array([[2, 0, 1, -1]], np.float32)}


def _chain(folder: Path, length: int) -> Reference:
    """Add and Softmax by turns: a chain of elementwise nodes alone could be fused into one."""
    nodes = [
        helper.make_node("Softmax", [f"x{index}"], [f"x{index + 1}"])
        if index % 2
        else helper.make_node("Add", [f"x{index}", "y"], [f"x{index + 1}"])
        for index in range(length)
    ]
    *inputs, output = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 4])
        for name in [*INPUTS, f"x{length}"]
    )
    graph = helper.make_graph(nodes, "chain", inputs, [output])
    path = folder / f"chain{length}.onnx"
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return Reference(path, INPUTS)


def report(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        chains = [_chain(Path(folder), length) for length in (SHORT, LONG)]
        short, long = (speed.measure(bench, c.path.stem, c, 1, bench.engines) for c in chains)
        runner = tenon.Runner(tenon.Model(chains[1].path))
        runner.run_list(INPUTS)
    both = short.values.keys() & long.values.keys()
    microseconds = {e: (long.values[e] - short.values[e]) / (LONG - SHORT) * 1e6 for e in both}
    node = Figures(microseconds, short.wrong | long.wrong)
    rows = [
        {"Microseconds": "Each further node"}
        | {TENON: judged(microseconds.get(TENON), most=LIMIT_MICROSECONDS)}
        | {peer: node.cell(peer) for peer in bench.peers},
        {"Microseconds": f"A call from Python, {SHORT} nodes"}
        | {engine: short.cell(engine, 1e6) for engine in bench.engines},
    ]
    caption = (
        f"A chain of {LONG:,} Add and Softmax nodes on four values, at 1 thread, which Tenon runs "
        f"as {len(runner.steps()):,} steps. Target: at most {LIMIT_MICROSECONDS} for a node."
    )
    print_section("Overhead", caption, rows)
