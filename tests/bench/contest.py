"""Engines that take turns on one model.

One that fails drops out, and so does Tenon if it is wrong. A wrong peer is still timed, because
without VNNI both peers' int8 sums saturate, and there would then be nothing to compare with.
"""

import dataclasses
import importlib.metadata
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.bench.answers import Reference
from tests.bench.engines import ENGINES, PEERS, TENON, Setup, precision
from tests.bench.report import hardware
from tests.bench.stopwatch import Stopwatch
from tests.bench.worker import EngineError, Worker


@dataclass
class Bench:
    """What the sections of one comparison share."""

    peers: Sequence[str]
    threads: Sequence[int]
    rounds: int
    workers: dict[str, Worker] = field(default_factory=lambda: {e: Worker(e) for e in ENGINES})
    faults: dict[tuple[str, str], str] = field(default_factory=dict)  # By engine and model.

    @property
    def engines(self) -> list[str]:
        return [TENON, *self.peers]

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()

    def report_faults(self) -> None:
        """Exits if any is Tenon's."""
        if self.faults:
            print("\n### Failures and wrong answers\n")
        for (engine, model), fault in self.faults.items():
            print(f"- {engine}, {model}: {textwrap.shorten(fault, 300)}")
        if any(engine not in PEERS for engine, _ in self.faults):
            sys.exit("error: Tenon failed or gave a wrong answer")


class Contest:
    def __init__(self, bench: Bench, model: str, engines: Sequence[str] = ()) -> None:
        print(f"Measuring {model}", file=sys.stderr)
        self._bench, self._model = bench, model
        self._order = list(engines or bench.engines)
        self._out: set[str] = set()
        self._wrong: set[str] = set()

    def everyone(self) -> list[Worker]:
        """The engines that are still in. Use each under `turn`."""
        return [self._bench.workers[engine] for engine in self._order if engine not in self._out]

    def round(self) -> list[Worker]:
        """The same, in an order that rotates."""
        self._order.append(self._order.pop(0))
        return self.everyone()

    @contextmanager
    def turn(self, worker: Worker) -> Iterator[None]:
        try:
            yield
        except EngineError as error:
            self._out.add(worker.engine)
            self._bench.faults[worker.engine, self._model] = str(error)
            worker.close()

    def check(self, worker: Worker, reference: Reference) -> None:
        """Judges the answer to the latest inputs. Use it under `turn`."""
        for outputs in worker.ask(Stopwatch.outputs):
            if fault := reference.fault(outputs, peer=worker.engine in PEERS):
                self._wrong.add(worker.engine)
                if worker.engine not in PEERS:
                    raise EngineError(fault)
                self._bench.faults[worker.engine, self._model] = fault

    def figures(self, figure: Callable[[str], float]) -> "Figures":
        values = {engine: figure(engine) for engine in self._order if engine not in self._out}
        return Figures(values, set(self._wrong), ENGINES.keys() - self._order)


@dataclass(frozen=True)
class Figures:
    """One quantity, for each engine."""

    values: Mapping[str, float]
    wrong: Set[str]
    absent: Set[str] = frozenset()  # Not entered for this model.

    def cell(self, engine: str, scale: float = 1) -> str:
        if engine in self.absent:
            return "n/a"
        if engine not in self.values:
            return "wrong" if engine in self.wrong else "fails"
        value = self.values[engine] * scale
        digits = sum(abs(value) < bound for bound in (1, 10, 100))
        return f"{value:.{digits}f}" + " (wrong)" * (engine in self.wrong)

    def over(
        self, others: Sequence[str], best: Callable[[list[float]], float] = min
    ) -> float | None:
        """Tenon's figure over the best of the others', where a wrong one counts only if all are."""
        timed = self.values.keys() & others
        theirs = [self.values[engine] for engine in timed - self.wrong or timed]
        return self.values[TENON] / best(theirs) if theirs and TENON in self.values else None


def introduce(peers: Sequence[str]) -> None:
    versions = ", ".join(f"{peer} {importlib.metadata.version(PEERS[peer])}" for peer in peers)
    words = (
        f"{hardware()}. Against {versions}. OpenVINO infers in {precision()}, and compiles for the "
        "one shape where that is fixed. Settings are otherwise the defaults. Bold misses its "
        "target. A ratio counts a peer whose answer is wrong only if no peer's is right."
    )
    print(textwrap.fill(words, 120))


def load(worker: Worker, setup: Setup) -> float:
    """The seconds to load and run once."""
    try:
        return worker.ask(Stopwatch.load, setup)
    except EngineError:
        if worker.engine not in PEERS or setup.shapes_vary:
            raise
    # A peer may take a model only with its shapes left open.
    return worker.ask(Stopwatch.load, dataclasses.replace(setup, shapes_vary=True))
