"""Two callers that run one model at the same time, on one thread each."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import mean, median

import numpy as np

from tests.bench.answers import Reference
from tests.bench.contest import Bench, Contest, load
from tests.bench.engines import Setup
from tests.bench.report import judged, print_section
from tests.bench.stopwatch import Stopwatch

# Quick enough for a 99th percentile from a few seconds of runs.
MODELS = ("resnet18", "mobilenet_v2", "minilm_16", "minilm_128")
TURN_SECONDS = 0.6


def _row(bench: Bench, model: str, reference: Reference) -> dict[str, str]:
    contest = Contest(bench, model)
    rates: dict[str, list[float]] = defaultdict(list)
    times: dict[str, list[float]] = defaultdict(list)
    for worker in contest.everyone():
        with contest.turn(worker):
            load(worker, Setup(reference.path, reference.inputs, threads=1, streams=2))
            contest.check(worker, reference)
    for _ in range(bench.rounds):
        for worker in contest.round():
            with contest.turn(worker):
                streams = worker.ask(Stopwatch.concurrent_runs, TURN_SECONDS)
                rates[worker.engine].append(sum(1 / mean(stream) for stream in streams))
                times[worker.engine] += [seconds for stream in streams for seconds in stream]
    rate = contest.figures(lambda engine: median(rates[engine]))
    p99 = contest.figures(lambda engine: float(np.percentile(times[engine], 99)))
    return {
        "Model": model,
        "Runs a second": " / ".join(rate.cell(engine) for engine in bench.engines),
        "Throughput ratio": judged(rate.over(bench.peers, max), least=1),
        "p99, ms": " / ".join(p99.cell(engine, 1e3) for engine in bench.engines),
        "p99 ratio": judged(p99.over(bench.peers), most=1),
    }


def report(bench: Bench, references: Mapping[str, Reference]) -> None:
    caption = (
        f"{' / '.join(bench.engines)}. Two threads share a model: through two one-thread Runners, "
        "one session, or two streams. Ratios are Tenon over the better peer. "
        "Target: at least 1 for throughput, and at most 1 for the 99th percentile of a run's time."
    )
    print_section("Two callers", caption, [_row(bench, *item) for item in references.items()])
