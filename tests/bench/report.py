"""What the benchmarks' command lines and reports share."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.python import tenon


def hardware() -> str:
    name = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpus = len(os.sched_getaffinity(0))
    return f"{name[1] if name else platform.machine()}, {cpus} logical CPUs, {tenon.isa()}"


def print_table(rows: Sequence[Mapping[str, str]]) -> None:
    alignments = ["---", *["---:"] * (len(rows[0]) - 1)]
    for cells in [list(rows[0]), alignments, *(row.values() for row in rows)]:
        print(f"| {' | '.join(cells)} |")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
