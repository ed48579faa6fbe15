"""LiteRT as the reference, and how close to it a result must be."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.tflite.writer import Array

PLAIN = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
WITH_XNNPACK = OpResolverType.BUILTIN
REFERENCE = OpResolverType.BUILTIN_REF


class LiteRT:
    def __init__(
        self, model: bytes | Path, kernels: Any = PLAIN, threads: int = 1, keeps_all: bool = False
    ) -> None:
        self.interpreter = Interpreter(
            model_content=model if isinstance(model, bytes) else model.read_bytes(),
            num_threads=threads,
            experimental_op_resolver_type=kernels,
            experimental_preserve_all_tensors=keeps_all,
        )
        self._shapes: list[tuple[int, ...]] | None = None

    def feed(self, inputs: Mapping[str, Array]) -> None:
        ports = self.interpreter.get_input_details()
        shapes = [inputs[port["name"]].shape for port in ports]
        if shapes != self._shapes:
            for port, shape in zip(ports, shapes, strict=True):
                if tuple(port["shape"]) != shape:
                    self.interpreter.resize_tensor_input(port["index"], shape)
            self.interpreter.allocate_tensors()
            self._shapes = shapes
        for port in ports:
            self.interpreter.set_tensor(port["index"], inputs[port["name"]])

    def run(self, inputs: Mapping[str, Array]) -> list[Array]:
        self.feed(inputs)
        self.interpreter.invoke()
        return [self.tensor(port["index"]) for port in self.interpreter.get_output_details()]

    def tensor(self, index: int) -> Array:
        details = self.interpreter._get_tensor_details(index, 0)
        if 0 in details["shape"]:
            return np.zeros(details["shape"], details["dtype"])
        return np.asarray(self.interpreter.get_tensor(index))


def assert_agrees(
    got: Sequence[Array], expected: Sequence[Array], codes: int = 0, at_least: float = 0
) -> None:
    """Floats are within 1e-4 of the largest or else `at_least`, and integers within `codes`."""
    for ours, theirs in zip(got, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        largest = np.abs(theirs[np.isfinite(theirs)], dtype=np.float64).max(initial=0)
        allowed = max(1e-4 * largest, at_least) if theirs.dtype.kind == "f" else codes
        np.testing.assert_allclose(ours.astype(np.float64), theirs, rtol=0, atol=allowed)
