"""One run of a linter, which is skipped if it has already passed on the same inputs."""

import functools
import hashlib
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ["TENON_CACHE_DIR"]).resolve() / "lint"


class SetupError(Exception):
    """A linter cannot run. The message says what to install."""


@functools.cache
def _file_digest(path: str) -> str:
    file = ROOT / path
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else "missing"


def digest(words: Iterable[str], files: Iterable[str] = ()) -> str:
    parts = [*words, *(f"{path}:{_file_digest(path)}" for path in sorted(files))]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def output_of(*command: str) -> str:
    """What a command that must succeed prints."""
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if result.returncode != 0:
        raise SetupError(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout.strip()


@dataclass(frozen=True)
class Outcome:
    passed: bool
    cached: bool = False
    output: str = ""


@dataclass(frozen=True)
class Job:
    linter: str
    command: Sequence[str]
    # Every file that can change the verdict, from the root.
    inputs: Sequence[str]
    # Needed only where the command's path does not hold it.
    version: str = ""
    # Repairs what it can.
    fix: Sequence[str] = ()

    def repair(self) -> None:
        """Must precede every `run`, since files are hashed once. `run` reports what is left."""
        if self.fix:
            subprocess.run(self.fix, cwd=ROOT, capture_output=True)

    def run(self) -> Outcome:
        stamp = CACHE / "passed" / digest([self.version, *self.command], self.inputs)
        if stamp.exists():
            return Outcome(passed=True, cached=True)
        result = subprocess.run(
            self.command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        if result.returncode != 0:
            return Outcome(passed=False, output=result.stdout.decode(errors="replace"))
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
        return Outcome(passed=True)
