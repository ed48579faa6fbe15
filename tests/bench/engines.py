"""The engines that are compared. To add a peer, write its loader and list it in PEERS."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import onnxruntime

from tests.python import tenon
from tests.python.arrays import Array


@dataclass(frozen=True)
class Loaded:
    run: Callable[[], object]  # What is timed.
    outputs: Callable[[], list[Array]]  # Runs once more, for a check of the answer.


# Takes the model's file, its inputs and a thread count.
Loader: TypeAlias = Callable[[Path, Mapping[str, Array], int], Loaded]


def _tenon(path: Path, inputs: Mapping[str, Array], threads: int, reproducible: bool) -> Loaded:
    context = tenon.Context(threads=threads, reproducible=reproducible)
    runner = tenon.Runner(tenon.Model(path, context))
    return Loaded(runner.bind(inputs), lambda: runner.run(inputs))


def _onnx_runtime(path: Path, inputs: Mapping[str, Array], threads: int) -> Loaded:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    run = functools.partial(session.run, None, inputs)
    return Loaded(run, run)


TENON = "Tenon"
REPRODUCIBLE = "Tenon reproducible"
PEERS: dict[str, Loader] = {f"ONNX Runtime {onnxruntime.__version__}": _onnx_runtime}
ENGINES: dict[str, Loader] = {
    TENON: functools.partial(_tenon, reproducible=False),
    **PEERS,
    REPRODUCIBLE: functools.partial(_tenon, reproducible=True),
}
