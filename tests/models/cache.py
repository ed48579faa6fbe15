"""Model files that are slow to make, kept under $TENON_CACHE_DIR/models."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path


def file(name: str, recipe: Iterable[Path | str], write: Callable[[Path], object]) -> Path:
    """Calls `write` only once for a recipe: the sources and pins that decide the contents."""
    parts = (part.read_bytes() if isinstance(part, Path) else part.encode() for part in recipe)
    digest = hashlib.sha256(b"\0".join(parts)).hexdigest()
    path = Path(os.environ["TENON_CACHE_DIR"], "models", digest[:12], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                write(Path(scratch, name))
                Path(scratch, name).rename(path)
    return path
