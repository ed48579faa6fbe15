"""Builds and runs the workspace's Rust programs."""

import functools
import os
import subprocess
from pathlib import Path


@functools.cache
def program(name: str) -> str:
    cargo = "tests/rust/cargo.sh" if "TEST_SRCDIR" in os.environ else "tools/cargo"
    return subprocess.check_output([cargo, "program", name], text=True).strip()


def run(name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [program(name), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise AssertionError(result.stdout + result.stderr)
    return result
