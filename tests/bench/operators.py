"""Times every operator against ONNX Runtime, at one thread, and checks that the answers agree.

Each case is a model of one node, so both times include any change of layout at its ends. Where
ONNX Runtime has no kernel, it runs the function body or the decomposition that the case gives.
The engines take short turns, and the best time of each counts, since other load only adds to it.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import tenon
from tenon import Array
from tests.bench.engines import Bound, Engine, OnnxRuntime, Setup, Tenon
from tests.bench.meters import timed
from tests.bench.operator_cases.case import Agreement, Case, Spelling
from tests.bench.operator_cases.catalog import FAMILIES
from tests.bench.report import hardware, positive

TURN_SECONDS = 0.003
SLOW_SECONDS = 0.1  # A run that takes longer is not repeated.
LIMIT_FACTOR, LIMIT_ALLOWANCE = 2, 20e-6
HALF_TOLERANCE = 2**-8  # Of the largest value. ONNX Runtime rounds between some steps.


@dataclass(frozen=True)
class Timing:
    name: str
    algorithms: str
    ours: float
    theirs: float | None

    @property
    def over_limit(self) -> bool:
        return self.theirs is not None and self.ours > LIMIT_FACTOR * self.theirs + LIMIT_ALLOWANCE

    def row(self) -> str:
        theirs, ratio = "n/a", "n/a"
        if self.theirs is not None:
            theirs, ratio = f"{self.theirs * 1e6:.0f}", f"{self.ours / self.theirs:.2f}"
        figures = f"{self.ours * 1e6:8.0f} | {theirs:>8} | {ratio:>7}"
        return f"| {figures} | {self.name} | {self.algorithms} |"


def _as_model(
    engine: Engine, case: Case, arrays: Sequence[Array | None], spelling: Spelling | None = None
) -> Bound:
    model, inputs = case.model(arrays, spelling)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        path.write_bytes(model.SerializeToString())
        (stream,) = engine.load(Setup(path, inputs, threads=1))
    bound = stream(inputs)
    vars(bound.run)["inputs"] = inputs  # The engines only borrow them.
    return bound


def _as_op(case: Case, arrays: Sequence[Array | None]) -> Bound:
    op = tenon.Op(case.op, case.attributes, tenon.Context(threads=1))
    outputs = op.run(*arrays, output_count=case.outputs)
    run = op.bind(arrays, [np.empty_like(output) for output in outputs])
    return Bound(run, lambda: outputs, lambda: {op.step().algorithm})


def disagreement(case: Case, ours: Sequence[Array], theirs: Sequence[Array]) -> str:
    """What is wrong with our outputs, if anything. Comparisons are written to catch NaN."""
    for index, (x, y) in enumerate(zip(ours, theirs, strict=True)):
        if (x.dtype, x.shape) != (y.dtype, y.shape):
            return f"output {index} is {x.dtype}{x.shape}, not {y.dtype}{y.shape}"
        actual, expected = x.astype(np.float64), y.astype(np.float64)
        if case.agreement is Agreement.MOMENTS:
            limit = 0.05 * expected.std()
            actual, expected = (np.array([z.mean(), z.std()]) for z in (actual, expected))
        elif y.dtype.kind == "f":
            tolerance = max(case.tolerance, HALF_TOLERANCE * (y.dtype == np.float16))
            limit = tolerance * np.abs(expected).max(initial=0)
        else:
            limit = int(case.agreement is Agreement.CODES)
        if not (error := np.abs(actual - expected).max(initial=0)) <= limit:
            return f"output {index} is off by {error:.2g}, over {limit:.2g}"
    return ""


def _turn(run: Callable[[], object]) -> float:
    times = [timed(run)]
    while sum(times) < TURN_SECONDS:
        times.append(timed(run))
    return min(times)


def measure(case: Case, rounds: int) -> Timing:
    """Raises an error if an engine fails or the answers differ."""
    arrays = case.arrays()
    sides = [_as_op(case, arrays) if case.single_op else _as_model(Tenon(), case, arrays)]
    if case.agreement is not Agreement.NO_PEER:
        sides.append(_as_model(OnnxRuntime(), case, arrays, case.decomposition))
    answers, best = [], []
    for side in sides:
        start = time.perf_counter()
        answers.append(side.outputs())
        first = time.perf_counter() - start
        best.append(first if first > SLOW_SECONDS else timed(side.run))
    if len(answers) == 2 and (fault := disagreement(case, *answers)):
        raise ValueError(fault)
    for _ in range(rounds):
        for index, side in enumerate(sides):
            if best[index] <= SLOW_SECONDS:
                best[index] = min(best[index], _turn(side.run))
    algorithms = " ".join(sorted(sides[0].algorithms()))
    return Timing(case.name, algorithms, best[0], best[1] if len(best) == 2 else None)


def _print_header(title: str) -> None:
    print(f"\n### {title}\n\n|    Tenon |      ORT |   Ratio | Case | Algorithms |")
    print("| -------: | -------: | ------: | --- | --- |")


def _summarise(timings: Sequence[Timing]) -> None:
    if over := [timing for timing in timings if timing.over_limit]:
        _print_header("Over the limit")
        print("\n".join(timing.row() for timing in over))
    if ratios := [timing.ours / timing.theirs for timing in timings if timing.theirs]:
        print(
            f"\nGeometric mean of {len(ratios)} ratios: {geometric_mean(ratios):.2f}. Over "
            f"{LIMIT_FACTOR} times ONNX Runtime's time plus {LIMIT_ALLOWANCE * 1e6:.0f} us: "
            f"{len(over)}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="//tests/bench:operators", description=__doc__)
    parser.add_argument("--filter", default="", help="a regular expression for the cases' names")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--rounds", type=positive, default=4, help="turns that each side gets")
    arguments = parser.parse_args()
    chosen = {
        family: cases
        for family in arguments.families
        if (cases := [case for case in FAMILIES[family] if re.search(arguments.filter, case.name)])
    }
    if not chosen:
        parser.error("--filter matches no case")

    print(f"{hardware()}. Microseconds at one thread, and Tenon's time over ONNX Runtime's.")
    timings, faults = [], []
    for family, cases in chosen.items():
        _print_header(family.capitalize())
        for case in cases:
            try:
                timings.append(measure(case, arguments.rounds))
                print(timings[-1].row(), flush=True)
            except Exception as error:  # ONNX Runtime's errors share no narrower class.
                faults.append(f"Failed: {case.name}: {error}")
    _summarise(timings)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
