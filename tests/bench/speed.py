"""The time of a run: against the faster peer, and in reproducible mode."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import geometric_mean, median
from typing import TypeAlias

from tests.bench.answers import Reference
from tests.bench.contest import Bench, Contest, Figures, load
from tests.bench.engines import PEERS, REPRODUCIBLE, TENON, Setup, precision
from tests.bench.report import judged, print_section, threads_label
from tests.bench.stopwatch import Stopwatch

# The least speed-up over the faster peer.
TARGETS = {
    "resnet18": 1.8,
    **dict.fromkeys(["resnet50", "mobilenet_v2", "mobilenet_v3_large", "efficientnet_b0"], 1.3),
    **dict.fromkeys(
        ["minilm_16", "minilm_128", "minilm_512", "minilm_f16", "vit", "resnet50_int8"], 1.1
    ),
    **dict.fromkeys(["minilm_int8", "mobilenet_v2_int8"], 1.2),
}
OTHER_TARGET = 0.9
BF16_TARGET = 1.0
REPRODUCIBLE_LIMIT = 1.1

TURN_SECONDS = 0.15
# Speed varies with where the weights land in memory, so each load serves only a few rounds.
ROUNDS_PER_LOAD = 3
SLOW_SECONDS = 0.25  # A model whose run takes longer gets half the rounds.

Times: TypeAlias = Mapping[str, Mapping[int, Figures]]  # Median seconds, by model and threads.


def target(model: str) -> float:
    return BF16_TARGET if precision() == "bf16" else TARGETS.get(model, OTHER_TARGET)


def measure(
    bench: Bench, model: str, reference: Reference, threads: int, engines: Sequence[str]
) -> Figures:
    contest = Contest(bench, model, engines)
    times: dict[str, list[float]] = defaultdict(list)
    for index in range(bench.rounds):
        if 2 * index >= bench.rounds and all(min(t) > SLOW_SECONDS for t in times.values()):
            break
        # Loads come first, so that the turns of a round are close together.
        if index % ROUNDS_PER_LOAD == 0:
            for worker in contest.everyone():
                with contest.turn(worker):
                    load(worker, Setup(reference.path, reference.inputs, threads))
                    contest.check(worker, reference)
        for worker in contest.round():
            with contest.turn(worker):
                seconds = worker.ask(Stopwatch.runs, TURN_SECONDS)
                times[worker.engine] += seconds
    return contest.figures(lambda engine: median(times[engine]))


def speedup(times: Figures) -> float | None:
    ratio = times.over(list(PEERS))
    return 1 / ratio if ratio else None


def report(times: Times, target: Callable[[str], float] = target) -> None:
    every = [figures for by_threads in times.values() for figures in by_threads.values()]
    engines = [e for e in (TENON, *PEERS) if any(e not in figures.absent for figures in every)]
    rows = []
    for model, by_threads in times.items():
        row = {"Model": model}
        for engine in engines:
            row[engine] = " / ".join(figures.cell(engine, 1e3) for figures in by_threads.values())
        for threads, figures in by_threads.items():
            row[f"Speed-up, {threads_label(threads)}"] = judged(
                speedup(figures), least=target(model)
            )
        rows.append(row | {"Target": f"{target(model):.2f}"})
    caption = (
        f"Median ms per run at {' / '.join(map(threads_label, next(iter(times.values()))))}. "
        "The speed-up is the fastest peer's time over Tenon's."
    )
    print_section("Speed", caption, rows)


def compare_all(
    bench: Bench, models: Iterable[tuple[str, Reference]], each_target: float, mean_target: float
) -> None:
    times = {
        name: {n: measure(bench, name, reference, n, bench.engines) for n in bench.threads}
        for name, reference in models
    }
    report(times, lambda _: each_target)
    print()
    for threads in bench.threads:
        ratios = [ratio for row in times.values() if (ratio := speedup(row[threads]))]
        mean = judged(geometric_mean(ratios) if ratios else None, least=mean_target)
        print(f"- Geometric mean of {len(ratios)} speed-ups, {threads_label(threads)}: {mean}")


def report_reproducible(times: Times) -> None:
    rows = []
    for model, by_threads in times.items():
        row = {"Model": model}
        for threads, figures in by_threads.items():
            ratio = figures.over([REPRODUCIBLE])
            row[threads_label(threads)] = judged(ratio and 1 / ratio, most=REPRODUCIBLE_LIMIT)
        rows.append(row)
    caption = f"Its median time over the default mode's. Target: at most {REPRODUCIBLE_LIMIT}."
    print_section("Reproducible mode", caption, rows)
