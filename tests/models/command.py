"""A model as an engine that goes through `tenon run`, with its default settings."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tenon import Array
from tests.models import programs


def input_options(inputs: Mapping[str, Array], folder: Path) -> list[str]:
    for name, array in inputs.items():
        np.save(folder / f"{name}.npy", array)
    return [f"--input={name}={folder / name}.npy" for name in inputs]


def run(path: Path, inputs: Mapping[str, Array], outputs: Sequence[str]) -> list[Array]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = input_options(inputs, folder)
        programs.run("tenon", "run", path, *options, "--output-dir", folder / "out")
        files = (re.sub(r"[^\w.-]", "_", output) + ".npy" for output in outputs)
        return [np.load(folder / "out" / file) for file in files]


def verify(path: Path, inputs: Mapping[str, Array]) -> str:
    """What it printed. It must pass."""
    with tempfile.TemporaryDirectory() as name:
        return programs.run("tenon", "verify", path, *input_options(inputs, Path(name))).stdout
