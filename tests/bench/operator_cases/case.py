"""One use of an operator. It only describes its operands, so listing every case costs nothing."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import onnx

from tenon import Array
from tests.onnx.graphs import model_of
from tests.onnx.microsoft import Graph

OPSET = 21  # Or the first with the operator. At 22, ONNX Runtime lacks RoiAlign and some others.
DTYPES = {"bool": "bool", "f16": "float16", "f32": "float32", "f64": "float64"} | {
    f"{kind}{bits}": f"{name}{bits}"
    for kind, name in (("i", "int"), ("u", "uint"))
    for bits in (4, 8, 16, 32, 64)
}


@dataclass(frozen=True)
class Operand:
    label: str
    draw: Callable[[np.random.Generator], Array]
    constant: bool = False


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value)) if len(value) <= 8 else f"({len(value)} values)"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def tensor(*shape: int, dtype: str = "f32", within: tuple[float, float] | None = None) -> Operand:
    """Uniform numbers that are given at run time. The upper limit is left out."""
    # Signed bytes have 7 bits, so that ONNX Runtime's sums do not saturate without VNNI.
    low, high = within or {"f": (-1, 1), "b": (0, 2), "u": (0, 256), "i": (-64, 64)}[dtype[0]]

    def draw(random: np.random.Generator) -> Array:
        if dtype[0] == "f":
            return np.asarray(random.uniform(low, high, shape)).astype(DTYPES[dtype])
        return np.asarray(random.integers(int(low), int(high), shape)).astype(DTYPES[dtype])

    return Operand(f"{dtype}[{_text(shape)}]", draw)


def weights(*shape: int, dtype: str = "f32", within: tuple[float, float] | None = None) -> Operand:
    """The same as a constant, by default small enough not to saturate an activation."""
    small = (-0.1, 0.1) if dtype[0] == "f" else None
    operand = tensor(*shape, dtype=dtype, within=within or small)
    return Operand(f"const {operand.label}", operand.draw, constant=True)


def indices(limit: int, *shape: int, dtype: str = "i64") -> Operand:
    return tensor(*shape, dtype=dtype, within=(0, limit))


def literal(value: Any, dtype: str = "i64") -> Operand:
    label = f"[{_text(value)}]" if isinstance(value, list) else _text(value)
    return Operand(label, lambda _: np.array(value, DTYPES[dtype]), constant=True)


def given(value: Any, dtype: str = "i64") -> Operand:
    """A literal that arrives at run time, so that neither engine folds the operator away."""
    return replace(literal(value, dtype), constant=False)


# Adds nodes to a graph, from the operands' names or constants, and gives their outputs.
Spelling: TypeAlias = Callable[..., str | Sequence[str]]


class Agreement(enum.Enum):
    VALUES = enum.auto()
    CODES = enum.auto()  # Requantised integers, which may round the other way.
    MOMENTS = enum.auto()  # Random numbers.
    NO_PEER = enum.auto()  # No other library has it, so it is timed alone.


@dataclass(frozen=True)
class Case:
    op: str
    operands: Sequence[Operand | None]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    outputs: int = 1
    # The graph for both engines, where the operator cannot stand alone.
    graph: Spelling | None = None
    # What ONNX Runtime runs instead, where it has neither a kernel nor a function body.
    decomposition: Spelling | None = None
    agreement: Agreement = Agreement.VALUES
    tolerance: float = 1e-4  # Of the largest value.
    single_op: bool = False  # No model can hold it, so it goes through tenon_op.

    @property
    def name(self) -> str:
        operands = [operand.label if operand else "-" for operand in self.operands]
        attributes = [f"{key}={_text(value)}" for key, value in self.attributes.items()]
        return " ".join([self.op, *operands, *attributes])

    def but(self, **changes: Any) -> "Case":
        return replace(self, **changes)

    def arrays(self) -> list[Array | None]:
        random = np.random.default_rng(0)
        return [operand.draw(random) if operand else None for operand in self.operands]

    def model(
        self, arrays: Sequence[Array | None], spelling: Spelling | None = None
    ) -> tuple[onnx.ModelProto, dict[str, Array]]:
        """With its inputs."""
        g = Graph()
        operands = [
            g.input(x) if operand and x is not None and not operand.constant else x
            for operand, x in zip(self.operands, arrays, strict=True)
        ]
        if spell := spelling or self.graph:
            results = spell(g, *operands)
        else:
            domain, _, op = self.op.rpartition(".")
            results = g.many(self.outputs, op, *operands, **self.attributes)
            g.nodes[0].domain = domain
        outputs = [results] if isinstance(results, str) else results
        opset = max(map(_first_opset, g.nodes))
        return model_of(g.nodes, g.feed, g.constants, outputs, opset), g.feed


def _first_opset(node: onnx.NodeProto) -> int:
    if node.domain or not onnx.defs.has(node.op_type):
        return OPSET
    opsets = range(OPSET, onnx.defs.onnx_opset_version() + 1)
    return next(opset for opset in opsets if onnx.defs.has(node.op_type, opset))


def case(op: str, *operands: Operand | None, **attributes: Any) -> Case:
    """An operator that starts with a dot is ONNX Runtime's own."""
    return Case("com.microsoft" * op.startswith(".") + op, operands, attributes)
