"""Models of ONNX Runtime's own operators, and their comparison with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper

from tenon import Array, Backend, Context, Step
from tests.onnx.graphs import model_of, onnx_runtime_outputs, runner_of

RANDOM = np.random.default_rng(0)
U8, I8, I32, F32 = np.uint8, np.int8, np.int32, np.float32
DOMAIN = "com.microsoft"


def reals(*shape: int, low: float = -1, high: float = 1) -> Array:
    return np.asarray(RANDOM.uniform(low, high, shape), F32)


def codes(dtype: type, *shape: int) -> Array:
    # Of 7 bits where signed, so that ONNX Runtime's sums do not saturate without VNNI.
    low, high = (0, 256) if dtype == U8 else (-64, 64)
    return np.asarray(RANDOM.integers(low, high, shape), dtype)


def scales(*shape: int) -> Array:
    return reals(*shape, low=0.01, high=0.03)


class Graph:
    """Grows by calls that give the names of new values. Its inputs declare no shapes."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.feed: dict[str, Array] = {}
        self.constants: dict[str, Array] = {}

    def input(self, value: Array) -> str:
        self.feed[name := f"x{len(self.feed)}"] = np.asarray(value)
        return name

    def _name(self, operand: str | Array | np.generic | None) -> str:
        if operand is None or isinstance(operand, str):
            return operand or ""
        self.constants[name := f"c{len(self.constants)}"] = np.asarray(operand)
        return name

    def many(
        self, count: int, op: str, *operands: str | Array | np.generic | None, **attributes: Any
    ) -> list[str]:
        """An array is a constant. An operator that starts with a dot is ONNX Runtime's."""
        outputs = [f"v{len(self.nodes)}_{index}" for index in range(count)]
        inputs, domain = list(map(self._name, operands)), DOMAIN if op.startswith(".") else ""
        node = helper.make_node(op.lstrip("."), inputs, outputs, domain=domain, **attributes)
        self.nodes.append(node)
        return outputs

    def op(self, op: str, *operands: str | Array | np.generic | None, **attributes: Any) -> str:
        return self.many(1, op, *operands, **attributes)[0]

    def model(self, outputs: Sequence[str], types: Mapping[str, int] = {}) -> onnx.ModelProto:
        model = model_of(self.nodes, self.feed, self.constants, outputs)
        for port in model.graph.input:
            port.type.tensor_type.ClearField("shape")
        for port in model.graph.output:
            if port.name in types:
                port.type.tensor_type.elem_type = types[port.name]
        return model

    def theirs(self, *outputs: str) -> list[Array]:
        return onnx_runtime_outputs(self.model(outputs), self.feed)

    def ours(self, *outputs: str) -> list[Array]:
        return runner_of(self.model(outputs)).run_list(self.feed)

    def check(
        self, *outputs: str, expected: Sequence[Array] | None = None, tolerance: float = 1e-5
    ) -> list[Step]:
        """Compares naive without passes, and then the defaults, whose steps it gives."""
        expected = self.theirs(*outputs) if expected is None else expected
        model = self.model(outputs)
        naive, fast = (
            runner_of(model, Context(backend=Backend.NAIVE), passes=False),
            runner_of(model),
        )
        for runner in (naive, fast):
            for ours, theirs in zip(runner.run_list(self.feed), expected, strict=True):
                assert ours.dtype == theirs.dtype
                np.testing.assert_allclose(
                    np.float64(ours), np.float64(theirs), 1e-6, tolerance, False, strict=True
                )
        return fast.steps()


def kernels(steps: Sequence[Step]) -> list[str]:
    """The fast algorithms that ran, without the mere copies."""
    names = [step.algorithm for step in steps if step.algorithm.startswith(("simd.", "xnnpack."))]
    return [name.removeprefix("simd.") for name in names if name != "simd.copy"]
