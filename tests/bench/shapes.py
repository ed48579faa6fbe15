"""MiniLM on shapes that keep changing: the time of a new one, and the memory that they leave."""

import random
from collections import defaultdict
from statistics import median

import numpy as np

from tests.bench.answers import Reference
from tests.bench.contest import Bench, Contest, load
from tests.bench.engines import TENON, Inputs, Setup
from tests.bench.report import judged, print_section, threads_label
from tests.bench.stopwatch import Stopwatch
from tests.models.workloads import Workload

MODEL = "minilm_512"  # Its inputs are cut to each shape.
LENGTHS = (range(8, 32), range(116, 140))
LENGTHS_PER_TURN = 4
NEW_LENGTH_LIMIT = 1.05

MOST_TOKENS = 186  # The least that allows 1,000 pairs of batch and length.
MARKS = (100, 500, 1000)
GROWTH_LIMIT = 1.05


def _cut(inputs: Inputs, batch: int, length: int) -> Inputs:
    return {name: np.tile(x[:1, :length], (batch, 1)) for name, x in inputs.items()}


def _new_length_row(bench: Bench, model: Workload, lengths: range, threads: int) -> dict[str, str]:
    path, source = model.path(), model.inputs()
    order = [_cut(source, 1, n) for n in random.Random(0).sample(lengths, len(lengths))]
    last = Reference(path, order[-1])
    contest = Contest(bench, "new lengths")
    ratios: dict[str, list[float]] = defaultdict(list)
    for worker in contest.everyone():
        worker.close()  # An engine may cache kernels for the whole process.
        with contest.turn(worker):
            load(worker, Setup(path, _cut(source, 1, lengths.start - 1), threads, shapes_vary=True))
    for start in range(0, len(order), LENGTHS_PER_TURN):
        for worker in contest.round():
            with contest.turn(worker):
                visits = worker.ask(Stopwatch.visit, order[start : start + LENGTHS_PER_TURN], 3)
                ratios[worker.engine] += [times[0] / times[-1] for times in visits]
    for worker in contest.everyone():
        with contest.turn(worker):
            contest.check(worker, last)
    ratio = contest.figures(lambda engine: median(ratios[engine]))
    return {
        "Tokens": f"{lengths[0]} to {lengths[-1]}",
        "Threads": str(threads),
        TENON: judged(ratio.values.get(TENON), most=NEW_LENGTH_LIMIT),
        **{peer: ratio.cell(peer) for peer in bench.peers},
    }


def report_new_lengths(bench: Bench, model: Workload) -> None:
    caption = (
        "MiniLM's first run at a length over its third, as a median over lengths in random order. "
        f"Target: at most {NEW_LENGTH_LIMIT}."
    )
    rows = [_new_length_row(bench, model, span, n) for span in LENGTHS for n in bench.threads]
    print_section("A new sequence length", caption, rows)


def report_memory(bench: Bench, model: Workload) -> None:
    path, source, threads = model.path(), model.inputs(), max(bench.threads)
    sizes = range(1, MOST_TOKENS + 1)
    pairs = [(batch, n) for batch in sizes for n in sizes if batch * n <= MOST_TOKENS]
    pairs.remove((1, MOST_TOKENS))
    # The largest comes first, so that any growth is what an engine keeps for each shape.
    pairs = [(1, MOST_TOKENS), *random.Random(0).sample(pairs, MARKS[-1] - 1)]
    order = [_cut(source, *pair) for pair in pairs]
    last = Reference(path, order[-1])
    contest = Contest(bench, "many shapes")
    resident: dict[tuple[str, int], int] = {}
    for worker in contest.everyone():
        worker.close()
        with contest.turn(worker):
            load(worker, Setup(path, order[0], threads, shapes_vary=True))
            for index, inputs in enumerate(order, 1):
                worker.ask(Stopwatch.switch, inputs)
                if index in MARKS:
                    resident[worker.engine, index] = worker.ask(Stopwatch.resident)
            contest.check(worker, last)
    growth = contest.figures(lambda e: resident[e, MARKS[-1]] / resident[e, MARKS[0]])
    rows = []
    for engine in bench.engines:
        row = {"Engine": engine}
        for mark in MARKS:
            known = engine in growth.values
            row[f"After {mark:,}"] = f"{resident[engine, mark] / 1e6:.1f}" if known else "n/a"
        ours = judged(growth.values.get(engine), most=GROWTH_LIMIT)
        rows.append(row | {"Last over first": ours if engine == TENON else growth.cell(engine)})
    caption = (
        f"Resident MB above the process's after its imports, as MiniLM meets {MARKS[-1]:,} "
        f"different shapes of up to {MOST_TOKENS} tokens, the largest first, at "
        f"{threads_label(threads)}. Target: at most {GROWTH_LIMIT}."
    )
    print_section("Memory over many shapes", caption, rows)
