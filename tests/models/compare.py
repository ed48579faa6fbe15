"""How a whole model's outputs are judged."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from tenon import Array

TOLERANCE = 1e-4  # Relative to the largest value of the expected output.
QUANTISED_FACTOR = 1.2  # Of ONNX Runtime's error against the f32 model.
HEAVY = {"Conv", "Gemm", "MatMul"}  # The operators that must never fall back to naive.


def onnx_runtime(path: Path) -> Callable[[Mapping[str, Array]], list[Array]]:
    options = onnxruntime.SessionOptions()
    # The file as it is written, with no fusion that could share a mistake with ours.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda inputs: list(session.run(None, inputs))


def onnx_runtime_outputs(path: Path, inputs: Mapping[str, Array]) -> list[Array]:
    return onnx_runtime(path)(inputs)


def assert_close(outputs: Sequence[Array], expected_outputs: Sequence[Array]) -> None:
    for actual, expected in zip(outputs, expected_outputs, strict=True):
        limit = TOLERANCE * np.abs(expected).max()
        np.testing.assert_allclose(actual, expected, 0, limit, equal_nan=False, strict=True)
