"""Where Tenon's time goes in one model, by algorithm and by step."""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import tenon
from tests.bench.engines import Inputs
from tests.bench.report import print_section, threads_label

SECONDS = 0.5
LEAST_RUNS = 3
LEAST_SHARE = 0.005


def _fastest(path: Path, inputs: Inputs, threads: int) -> list[tenon.Step]:
    """Each step with its best time, since other load only adds to it."""
    runner = tenon.Runner(tenon.Model(path, tenon.Context(threads=threads)), time_steps=True)
    run, end = runner.bind(inputs), time.perf_counter() + SECONDS
    runs: list[list[tenon.Step]] = []
    while len(runs) < LEAST_RUNS or time.perf_counter() < end:
        run()
        runs.append(runner.profile_steps())
    return [min(same, key=lambda step: step.nanoseconds) for same in zip(*runs, strict=True)]


def _rows(groups: Sequence[Sequence[tenon.Step]], total: int) -> list[dict[str, str]]:
    timed = [(sum(step.nanoseconds for step in group), group) for group in groups]
    return [
        {
            "Operator": group[0].op,
            "Algorithm": group[0].algorithm,
            "Steps": group[0].node if len(group) == 1 else str(len(group)),
            "ms": f"{nanoseconds / 1e6:.2f}",
            "Share": f"{nanoseconds / total:.1%}",
            "Copied, MB": f"{sum(step.copied_bytes for step in group) / 1e6:.1f}",
        }
        for nanoseconds, group in sorted(timed, key=lambda each: -each[0])
    ]


def report(name: str, path: Path, inputs: Inputs, threads: int, most: int) -> None:
    steps = _fastest(path, inputs, threads)
    total = sum(step.nanoseconds for step in steps)
    kinds = defaultdict(list)
    for step in steps:
        kinds[step.op, step.algorithm].append(step)
    large = [g for g in kinds.values() if sum(s.nanoseconds for s in g) >= LEAST_SHARE * total]
    title = f"{name}, {threads_label(threads)}"
    print_section(title, f"{len(steps)} steps in {total / 1e6:.2f} ms.", _rows(large, total))
    if most:
        print_section(title, "The slowest steps.", _rows([[s] for s in steps], total)[:most])
