"""Compares Tenon with its peers on whole models, and prints Markdown tables."""

import argparse
import contextlib
import functools
import os
import re
from collections.abc import Collection
from pathlib import Path

from tests.bench import chart, idle, overhead, shapes, speed, startup, throughput
from tests.bench.answers import Reference
from tests.bench.contest import Bench, introduce
from tests.bench.engines import (
    GENERAL_PEERS,
    NCNN,
    OPENVINO,
    PRECISION_VARIABLE,
    REPRODUCIBLE,
    TENON,
)
from tests.bench.report import positive
from tests.models.workloads import WORKLOADS

SECTIONS = (
    "speed",
    "reproducible",
    "startup",
    "throughput",
    "overhead",
    "idle",
    "lengths",
    "shapes",
)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="//tests/bench:models", description=__doc__)
    add = parser.add_argument
    add("--sections", nargs="+", choices=SECTIONS, default=SECTIONS, help="by default, all")
    add("--filter", help="a regular expression for the models' names; drops no section")
    add("--exported", action="store_true", help="add the models whose export installs PyTorch")
    add("--threads", type=positive, nargs="+", default=[1, 2])
    add("--rounds", type=positive, default=6, help="turns that each engine gets")
    add("--max-isa", choices=["avx2"], help="cap Tenon and OpenVINO, and leave the others out")
    add(
        "--bf16",
        action="store_true",
        help="ask Tenon and OpenVINO for it, and leave the others out",
    )
    add("--chart", type=Path, metavar="FILE", help="write the speed-ups as an SVG bar chart")
    arguments = parser.parse_args()

    known = [name for name in WORKLOADS if arguments.exported or not WORKLOADS[name].exported]
    known.sort(key=lambda name: [*speed.TARGETS, name].index(name))
    arguments.models = [name for name in known if re.search(arguments.filter or "", name)]
    if not arguments.models:
        parser.error(f"--filter matches none of {', '.join(known)}; --exported adds more")
    arguments.threads = sorted(set(arguments.threads))
    if arguments.chart:
        # Bazel runs this in another folder.
        arguments.chart = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ""), arguments.chart)
        if "speed" not in arguments.sections:
            parser.error("--chart needs the section speed")
        if not arguments.chart.parent.is_dir():
            parser.error(f"--chart: there is no folder {arguments.chart.parent}")
    return arguments


@functools.cache
def reference(model: str) -> Reference:
    workload = WORKLOADS[model]
    twin = WORKLOADS[workload.float_twin].path() if workload.float_twin else None
    return Reference(workload.path(), workload.inputs(), twin)


def usual(arguments: argparse.Namespace, models: Collection[str]) -> list[str]:
    """A section's own choice of models, unless the command line made one."""
    return [name for name in arguments.models if arguments.filter or name in models]


def time_runs(bench: Bench, arguments: argparse.Namespace) -> None:
    """Both modes take turns with the peers, so the two sections share their measurements."""
    raced = arguments.models if "speed" in arguments.sections else []
    repeated = usual(arguments, speed.TARGETS) if "reproducible" in arguments.sections else []
    times = {}
    for model in raced or repeated:
        engines = [*(bench.engines if raced else [TENON]), *[REPRODUCIBLE] * (model in repeated)]
        engines += [NCNN] * (
            bool(raced) and WORKLOADS[model].convolutional and len(bench.peers) > 1
        )
        times[model] = {
            threads: speed.measure(bench, model, reference(model), threads, engines)
            for threads in bench.threads
        }
    if raced:
        speed.report(times)
    if arguments.chart:
        speedups = {
            model: {threads: speed.speedup(figures) for threads, figures in row.items()}
            for model, row in times.items()
        }
        rival = "the fastest peer" if len(bench.peers) > 1 else bench.peers[0]
        arguments.chart.write_text(chart.draw(f"Speed-up over {rival}", speedups))
    if repeated:
        speed.report_reproducible({model: times[model] for model in repeated})


def compare(bench: Bench, arguments: argparse.Namespace) -> None:
    time_runs(bench, arguments)
    if "startup" in arguments.sections:
        startup.report(bench, {name: reference(name) for name in arguments.models})
    if "throughput" in arguments.sections:
        models = usual(arguments, throughput.MODELS)
        throughput.report(bench, {name: reference(name) for name in models})
    if "overhead" in arguments.sections:
        overhead.report(bench)
    if "idle" in arguments.sections:
        idle.report(bench)
    if "lengths" in arguments.sections:
        shapes.report_new_lengths(bench, WORKLOADS[shapes.MODEL])
    if "shapes" in arguments.sections:
        shapes.report_memory(bench, WORKLOADS[shapes.MODEL])


def main() -> None:
    arguments = parse()
    peers = list(GENERAL_PEERS)
    if arguments.max_isa:
        os.environ["TENON_MAX_ISA"] = arguments.max_isa
        os.environ["ONEDNN_MAX_CPU_ISA"] = arguments.max_isa.upper()
        peers = [OPENVINO]  # The others have no such cap.
    if arguments.bf16:
        os.environ[PRECISION_VARIABLE] = "bf16"
        peers = [OPENVINO]
    introduce(peers + [NCNN] * (len(peers) > 1))
    with contextlib.closing(Bench(peers, arguments.threads, arguments.rounds)) as bench:
        compare(bench, arguments)
    bench.report_faults()


if __name__ == "__main__":
    main()
