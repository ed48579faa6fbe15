"""The time of one call, and this process's memory."""

import re
import time
from collections.abc import Callable
from pathlib import Path


def timed(run: Callable[[], object]) -> float:
    """In seconds."""
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def memory(field: str) -> int:
    """In bytes, by the name that Linux gives it, such as VmRSS."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"^{field}:\s*(\d+) kB", status, re.MULTILINE)[0])
