"""An engine in a process of its own.

The process is stopped between requests. Each engine thus keeps its default spinning, which helps
it while it runs, and takes no time from the others.
"""

import ctypes
import itertools
import multiprocessing
import os
import signal
import time
from collections.abc import Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from tests.bench.engines import ENGINES, Loaded
from tests.python.arrays import Array

PR_SET_PDEATHSIG = 1


class _Server:
    def __init__(self, engine: str) -> None:
        self._loader = ENGINES[engine]
        self._loaded: list[Loaded] = []

    def load(
        self, path: Path, inputs: Mapping[str, Array], threads: int
    ) -> tuple[float, list[Array]]:
        self._loaded.clear()
        start = time.perf_counter()
        self._loaded.append(self._loader(path, inputs, threads))
        return time.perf_counter() - start, self._loaded[0].outputs()

    def measure(self, seconds: float) -> list[float]:
        run = self._loaded[0].run
        run()  # Wakes the threads, and refills the caches after another engine's turn.
        marks = [time.perf_counter()]
        while len(marks) < 3 or marks[-1] - marks[0] < seconds:
            run()
            marks.append(time.perf_counter())
        return [end - start for start, end in itertools.pairwise(marks)]


def _serve(engine: str, connection: Connection) -> None:
    # A stopped process could not notice that the benchmark was killed.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    server = _Server(engine)
    while True:
        method, arguments = connection.recv()
        connection.send(getattr(server, method)(*arguments))


class Worker:
    def __init__(self, engine: str) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        spawn = multiprocessing.get_context("spawn")
        self._process = spawn.Process(target=_serve, args=(engine, theirs), name=engine)
        self._process.start()
        theirs.close()

    def load(
        self, path: Path, inputs: Mapping[str, Array], threads: int
    ) -> tuple[float, list[Array]]:
        """The seconds that loading took, and the outputs of a first run."""
        seconds, outputs = self._ask("load", path, inputs, threads)
        return seconds, outputs

    def measure(self, seconds: float) -> list[float]:
        """The duration of each run in about that many seconds."""
        return list(self._ask("measure", seconds))

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _ask(self, method: str, *arguments: object) -> Any:
        assert self._process.pid
        os.kill(self._process.pid, signal.SIGCONT)
        self._connection.send((method, arguments))
        answer = self._connection.recv()
        os.kill(self._process.pid, signal.SIGSTOP)
        return answer
