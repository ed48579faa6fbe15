"""Times pairs of callables, Tenon's and a peer's, in turns, and prints the medians as Markdown.

Turns are short and alternate, so a change in the machine's load reaches both sides alike.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from tests.bench.meters import timed
from tests.bench.report import hardware, positive, print_table

TURN_SECONDS = 0.03
# Idle workers spin for a while, and would take a core from the other side.
REST_SECONDS = 0.003


@dataclass(frozen=True)
class Pair:
    """Two ways to do the same work. Whoever makes one first checks that their answers agree."""

    tenon: Callable[[], object]
    peer: Callable[[], object]
    peer_name: str


# Makes a pair for a thread count, and sets the peer's to it.
Case = Callable[[int], Pair]


@dataclass(frozen=True)
class Timing:
    case: str
    threads: int
    peer_name: str
    # Median seconds.
    tenon: float
    peer: float

    @property
    def speedup(self) -> float:
        return self.peer / self.tenon


def _turn(run: Callable[[], object]) -> list[float]:
    time.sleep(REST_SECONDS)
    run()  # Wakes the workers and fills the caches.
    seconds: list[float] = []
    while sum(seconds) < TURN_SECONDS and len(seconds) < 200:
        seconds.append(timed(run))
    return seconds


def measure(name: str, case: Case, threads: int, rounds: int) -> Timing:
    pair = case(threads)
    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(rounds):
        ours += _turn(pair.tenon)
        theirs += _turn(pair.peer)
    return Timing(name, threads, pair.peer_name, median(ours), median(theirs))


def report(timings: Sequence[Timing]) -> None:
    print(f"{hardware()}. Median ms per call:\n")
    print_table(
        [
            {
                "Case": timing.case,
                "Threads": str(timing.threads),
                "Tenon": f"{timing.tenon * 1e3:.3f}",
                "Peer": timing.peer_name,
                "Peer's time": f"{timing.peer * 1e3:.3f}",
                "Times as fast": f"{timing.speedup:.2f}",
            }
            for timing in timings
        ]
    )


def main(
    target: str, description: str | None, cases: Mapping[str, Case], rounds: int = 5
) -> list[Timing]:
    """Measures and reports the cases that the command line picks."""
    parser = argparse.ArgumentParser(prog=target, description=description)
    parser.add_argument("--filter", default="", help="a regular expression for the cases' names")
    parser.add_argument("--threads", type=positive, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=positive, default=rounds, help="turns that each side gets")
    arguments = parser.parse_args()
    names = [name for name in cases if re.search(arguments.filter, name)]
    if not names:
        parser.error(f"--filter matches none of: {'; '.join(cases)}")

    timings = []
    for name in names:
        print(f"Measuring {name}", file=sys.stderr)
        timings += [measure(name, cases[name], n, arguments.rounds) for n in arguments.threads]
    report(timings)
    return timings
