"""What is measured inside an engine's process. Times are in seconds and memory is in bytes."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tenon import Array
from tests.bench.engines import ENGINES, Bound, Inputs, Setup, Stream
from tests.bench.meters import memory, timed


def _repeat(run: Callable[[], object], seconds: float) -> list[float]:
    end = time.perf_counter() + seconds
    times = [timed(run)]
    while time.perf_counter() < end:
        times.append(timed(run))
    return times


class Stopwatch:
    def __init__(self, engine: str) -> None:
        self._engine = ENGINES[engine]()
        self._streams: list[Stream] = []
        self._bound: list[Bound] = []
        self._baseline = 0

    def load(self, setup: Setup) -> float:
        """The time from the file to the end of the first run."""
        self._streams, self._bound = [], []
        Path("/proc/self/clear_refs").write_text("5")  # Resets this process's peak.
        self._baseline = memory("VmRSS")
        start = time.perf_counter()
        self._streams = self._engine.load(setup)
        self._bound = [stream(setup.inputs) for stream in self._streams]
        self._bound[0].run()
        return time.perf_counter() - start

    def outputs(self) -> list[list[Array]]:
        """Each stream's answer to its latest inputs."""
        return [bound.outputs() for bound in self._bound]

    def algorithms(self) -> set[str]:
        return self._bound[0].algorithms()

    def runs(self, seconds: float) -> list[float]:
        """The time of each run in about that long."""
        times = _repeat(self._bound[0].run, seconds)
        # The first wakes the threads and refills the caches, which a very long run does not feel.
        return times[1:] or times

    def concurrent_runs(self, seconds: float) -> list[list[float]]:
        """The same for each stream, all at once. Every engine releases the GIL while it runs."""
        with ThreadPoolExecutor(len(self._bound)) as pool:
            streams = pool.map(lambda bound: _repeat(bound.run, seconds), self._bound)
            return [times[1:] or times for times in streams]

    def share_of_a_core(self, hertz: float, frames: int) -> float:
        """The processor time of all threads over the time that passes, at one run a frame."""
        start, used = time.perf_counter(), time.process_time()
        for _ in range(frames):
            time.sleep(max(0, 1 / hertz - timed(self._bound[0].run)))
        return (time.process_time() - used) / (time.perf_counter() - start)

    def visit(self, inputs: Sequence[Inputs], runs: int) -> list[list[float]]:
        """The times of that many runs on each of the inputs in turn."""
        self._bound[0].run()
        times = []
        for one in inputs:
            self._bound[0] = self._streams[0](one)
            times.append([timed(self._bound[0].run) for _ in range(runs)])
        return times

    def switch(self, inputs: Inputs) -> None:
        """Runs once on other inputs."""
        self._bound[0] = self._streams[0](inputs)
        self._bound[0].run()

    def resident(self) -> int:
        """Above what the process held before the load."""
        return memory("VmRSS") - self._baseline

    def peak(self) -> int:
        return memory("VmHWM") - self._baseline
