"""What the benchmarks' command lines and reports share."""

import math
import os
import platform
import re
import sys
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import tenon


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


def print_section(title: str, caption: str, rows: Sequence[Mapping[str, str]]) -> None:
    print(f"\n### {title}\n\n{textwrap.fill(caption, 120)}\n")
    print_table(rows)
    sys.stdout.flush()


def judged(value: float | None, least: float = -math.inf, most: float = math.inf) -> str:
    """A table's cell, in bold if it misses its target as printed."""
    if value is None:
        return "n/a"
    return f"{value:.2f}" if least <= round(value, 2) <= most else f"**{value:.2f}**"


def threads_label(count: int) -> str:
    return f"{count} thread{'s' * (count > 1)}"
