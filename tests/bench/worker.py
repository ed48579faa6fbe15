"""An engine in a process of its own.

The process is stopped between requests. Each engine thus keeps its default spinning, which helps
it while it runs, and takes no time from the others.
"""

import ctypes
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar, cast

from tests.bench.engines import TENON
from tests.bench.stopwatch import Stopwatch

PR_SET_PDEATHSIG = 1
PATIENCE_SECONDS = 600

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

LAUNCHER = Path(__file__).resolve().parents[2] / "tools/python"


class EngineError(Exception):
    """The engine refused a request, crashed, hung or gave a wrong answer."""


class Worker:
    """Starts its process at the first request, and again after `close` or a crash."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self._process: subprocess.Popen[bytes] | None = None

    def ask(
        self,
        method: Callable[Concatenate[Stopwatch, Arguments], Answer],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Answer:
        process = self._process or self._start()
        process.send_signal(signal.SIGCONT)
        try:
            self._connection.send((method, arguments, keywords))
            if not self._connection.poll(PATIENCE_SECONDS):
                self.close()
                raise EngineError(f"no answer in {PATIENCE_SECONDS} s")
            error, answer = self._connection.recv()
        except (EOFError, ConnectionError):
            status = process.wait()
            self.close()
            raise EngineError(f"its process ended with status {status}") from None
        process.send_signal(signal.SIGSTOP)
        if error:
            raise EngineError(error)
        return cast(Answer, answer)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._connection.close()
            self._process = None

    def _start(self) -> subprocess.Popen[bytes]:
        # The launcher loads a sanitizer's runtime, which Tenon may need and OpenVINO cannot bear.
        python = LAUNCHER if self.engine == TENON else Path(sys.executable)
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [python, "-m", __name__, self.engine, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdout=sys.stderr,  # Keeps an engine's chatter out of the report.
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # NumPy's pool spins at first.
            )
        return self._process


def _serve(engine: str, connection: Connection) -> None:
    # A stopped process could not notice that the benchmark was killed.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    stopwatch = Stopwatch(engine)
    while True:
        method, arguments, keywords = connection.recv()
        try:
            connection.send(("", method(stopwatch, *arguments, **keywords)))
        except Exception as error:  # Each engine has exceptions of its own.
            connection.send((f"{type(error).__name__}: {error}", None))


if __name__ == "__main__":
    _serve(sys.argv[1], Connection(int(sys.argv[2])))
