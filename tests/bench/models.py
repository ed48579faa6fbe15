"""Times whole models at batch 1 in Tenon and its peers, and prints the medians as Markdown."""

import argparse
import contextlib
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from tests.bench.engines import ENGINES, PEERS, REPRODUCIBLE, TENON
from tests.bench.report import hardware, positive, print_table
from tests.bench.worker import Worker
from tests.models import compare
from tests.models.zoo import MODELS

TURN_SECONDS = 0.15


@dataclass(frozen=True)
class Result:
    model: str
    threads: int
    # Median seconds by engine.
    run: dict[str, float]
    load: dict[str, float]


def measure(workers: Mapping[str, Worker], model: str, threads: int, rounds: int) -> Result:
    path, inputs = MODELS[model].path(), MODELS[model].inputs(1)
    expected = compare.onnx_runtime_outputs(path, inputs)  # Also brings the file into memory.
    loads: dict[str, list[float]] = {engine: [] for engine in workers}
    runs: dict[str, list[float]] = {engine: [] for engine in workers}
    order = list(workers)
    for index in range(rounds):
        for engine in order:
            # Speed varies with where the weights land in memory, so the rounds span three loads.
            if index % -(-rounds // 3) == 0:
                seconds, outputs = workers[engine].load(path, inputs, threads)
                compare.assert_close(outputs, expected)
                loads[engine].append(seconds)
            runs[engine] += workers[engine].measure(TURN_SECONDS)
        order.append(order.pop(0))
    run, load = ({engine: median(times[engine]) for engine in workers} for times in (runs, loads))
    return Result(model, threads, run, load)


def against_peers(result: Result, seconds: Mapping[str, float], digits: int) -> dict[str, str]:
    row = {"Model": result.model, "Threads": str(result.threads)}
    row |= {engine: f"{seconds[engine] * 1e3:.{digits}f}" for engine in (TENON, *PEERS)}
    return row | {f"{TENON} / {peer}": f"{seconds[TENON] / seconds[peer]:.2f}" for peer in PEERS}


def report(results: Sequence[Result]) -> None:
    print(f"{hardware()}. f32, batch 1.\n\nMedian ms per run:\n")
    print_table(
        [
            against_peers(result, result.run, digits=2)
            | {
                REPRODUCIBLE: f"{result.run[REPRODUCIBLE] * 1e3:.2f}",
                "Reproducible / default": f"{result.run[REPRODUCIBLE] / result.run[TENON]:.2f}",
            }
            for result in results
        ]
    )
    print("\nMedian ms to load a file that is in the page cache:\n")
    print_table([against_peers(result, result.load, digits=0) for result in results])


def main() -> None:
    parser = argparse.ArgumentParser(prog="//tests/bench:models", description=__doc__)
    parser.add_argument("--filter", default="", help="a regular expression for the models' names")
    parser.add_argument("--threads", type=positive, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=positive, default=6, help="turns that each engine gets")
    arguments = parser.parse_args()
    models = [name for name in MODELS if re.search(arguments.filter, name)]
    if not models:
        parser.error(f"--filter matches none of {', '.join(MODELS)}")

    results = []
    with contextlib.ExitStack() as stack:
        workers = {name: stack.enter_context(contextlib.closing(Worker(name))) for name in ENGINES}
        for model in models:
            for threads in arguments.threads:
                print(f"Measuring {model}, threads: {threads}", file=sys.stderr)
                results.append(measure(workers, model, threads, arguments.rounds))
    report(results)


if __name__ == "__main__":
    main()
