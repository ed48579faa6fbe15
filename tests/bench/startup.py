"""The time to load and run once, and the peak of resident memory, each in a fresh process."""

import time
from collections import defaultdict
from collections.abc import Mapping
from statistics import median

from tests.bench.answers import Reference
from tests.bench.contest import Bench, Contest, load
from tests.bench.engines import Setup
from tests.bench.report import judged, print_section, threads_label
from tests.bench.stopwatch import Stopwatch

WINOGRAD_MEMORY_LIMIT = 1.25  # Its transformed weights are larger.
SECONDS_PER_ROUND = 0.5  # No further process starts once a model has had this much for each round.


def _row(bench: Bench, model: str, reference: Reference) -> dict[str, str]:
    contest = Contest(bench, model)
    seconds: dict[str, list[float]] = defaultdict(list)
    peaks: dict[str, list[int]] = defaultdict(list)
    algorithms: set[str] = set()
    deadline = time.monotonic() + SECONDS_PER_ROUND * bench.rounds
    for _ in range(bench.rounds):
        for worker in contest.round():
            worker.close()
            with contest.turn(worker):
                setup = Setup(reference.path, reference.inputs, max(bench.threads))
                seconds[worker.engine].append(load(worker, setup))
                # An engine may plan its memory on the second run.
                worker.ask(Stopwatch.runs, 0.05)
                peaks[worker.engine].append(worker.ask(Stopwatch.peak))
                algorithms |= worker.ask(Stopwatch.algorithms)
                if len(peaks[worker.engine]) == 1:
                    contest.check(worker, reference)
        if time.monotonic() > deadline:
            break
    start = contest.figures(lambda engine: median(seconds[engine]))
    peak = contest.figures(lambda engine: median(peaks[engine]))
    limit = WINOGRAD_MEMORY_LIMIT if any("winograd" in name for name in algorithms) else 1
    return {
        "Model": model,
        "Load and first run, ms": " / ".join(start.cell(engine, 1e3) for engine in bench.engines),
        "Time ratio": judged(start.over(bench.peers[:1]), most=1),
        "Peak, MB": " / ".join(peak.cell(engine, 1e-6) for engine in bench.engines),
        "Memory ratio": judged(peak.over(bench.peers[:1]), most=limit),
        "Memory target": f"{limit:.2f}",
    }


def report(bench: Bench, references: Mapping[str, Reference]) -> None:
    caption = (
        f"{' / '.join(bench.engines)}, at {threads_label(max(bench.threads))}, each in a fresh "
        "process with the file in the page cache. The peak is the resident memory of loading and "
        f"running, above the process's after its imports. Ratios are Tenon over {bench.peers[0]}. "
        f"Target: at most 1, or {WINOGRAD_MEMORY_LIMIT} for memory where Winograd is used."
    )
    print_section(
        "Loading and memory", caption, [_row(bench, *item) for item in references.items()]
    )
