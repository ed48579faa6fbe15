"""What a small model costs a camera loop, where the threads mostly wait for the next frame."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.bench.answers import Reference
from tests.bench.contest import Bench, Contest, load
from tests.bench.engines import TENON, Setup
from tests.bench.report import judged, print_section
from tests.bench.stopwatch import Stopwatch

HERTZ, FRAMES, THREADS = 6, 18, 2
LIMIT_PERCENT = 3
ROWS, WIDTH, LAYERS = 128, 256, 8


def _layers(folder: Path) -> Reference:
    random = np.random.default_rng(0)
    weights = random.standard_normal((LAYERS, WIDTH, WIDTH), np.float32) / np.float32(WIDTH**0.5)
    x, y = (
        helper.make_tensor_value_info(f"x{index}", onnx.TensorProto.FLOAT, [ROWS, WIDTH])
        for index in (0, LAYERS)
    )
    graph = helper.make_graph(
        [helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"x{i + 1}"]) for i in range(LAYERS)],
        "layers",
        [x],
        [y],
        [numpy_helper.from_array(matrix, f"w{i}") for i, matrix in enumerate(weights)],
    )
    path = folder / "layers.onnx"
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return Reference(path, {"x0": random.standard_normal((ROWS, WIDTH), np.float32)})


def report(bench: Bench) -> None:
    contest = Contest(bench, "idle")
    seconds, shares = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        reference = _layers(Path(folder))
        for worker in contest.everyone():
            with contest.turn(worker):
                load(worker, Setup(reference.path, reference.inputs, THREADS))
                contest.check(worker, reference)
                seconds[worker.engine] = median(worker.ask(Stopwatch.runs, 0.1))
                shares[worker.engine] = 100 * worker.ask(Stopwatch.share_of_a_core, HERTZ, FRAMES)
    run, share = contest.figures(seconds.__getitem__), contest.figures(shares.__getitem__)
    rows = [
        {"Figure": "A run, ms"} | {engine: run.cell(engine, 1e3) for engine in bench.engines},
        {"Figure": "Percent of a core"}
        | {TENON: judged(share.values.get(TENON), most=LIMIT_PERCENT)}
        | {peer: share.cell(peer) for peer in bench.peers},
    ]
    caption = (
        f"{LAYERS} small MatMuls, run {HERTZ} times a second on {THREADS} threads. "
        f"Target: at most {LIMIT_PERCENT} percent."
    )
    print_section("Between frames", caption, rows)
