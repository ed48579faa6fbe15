"""A small file with inputs to run it on, and the shorthand that the cases are written in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tests.tflite import litert
from tests.tflite.writer import ABSENT, Array, Codes, File, Type, narrowed, options

SAME, VALID = 0, 1
RELU, RELU_N1_TO_1, RELU6, TANH = 1, 2, 3, 4
INT8 = Codes("int8", 0.031, -7)
UINT8 = Codes("uint8", 0.027, 119)
INT16 = Codes("int16", 0.00013)

_random = np.random.default_rng(0)


@dataclass
class Case:
    name: str
    file: File
    runs: list[list[Array]]  # One after another, on the same state.
    codes: int = 0  # How far an integer result may be from LiteRT's.
    kernels: Any = field(default=litert.PLAIN)


@dataclass(frozen=True)
class Fed:
    """An operand that is an input of the model."""

    value: ArrayLike
    kind: Type | None = None


@dataclass(frozen=True)
class Fixed:
    """A constant of a quantised dtype. Other constants are written as their values."""

    value: Array
    kind: Type


def reals(*shape: int, low: float = -3, high: float = 3) -> Array:
    return _random.uniform(low, high, shape).astype(np.float32)


def integers(*shape: int, low: int = -9, high: int = 9, dtype: str = "int32") -> Array:
    return np.asarray(_random.integers(low, high, shape, endpoint=True)).astype(dtype)


def drawn(kind: Type, *shape: int) -> Array:
    if isinstance(kind, Codes):
        limits = np.iinfo(kind.dtype)
        return integers(*shape, low=limits.min, high=limits.max, dtype=kind.dtype)
    if kind == "bool":
        return integers(*shape) > 0
    return reals(*shape) if kind == "float32" else integers(*shape, dtype=kind)


def fed(*shape: int, kind: Type = "float32") -> Fed:
    return Fed(drawn(kind, *shape), kind)


def label(*things: object) -> str:
    """A case's name, from what sets it apart."""
    words = []
    for thing in things:
        if isinstance(thing, Fed | Fixed):
            kind = thing.kind or narrowed(thing.value).dtype.name
            words.append(f"{getattr(kind, 'dtype', kind)}{list(np.shape(thing.value))}")
        elif isinstance(thing, np.ndarray):
            words.append(str(list(thing.shape)))
        elif hasattr(thing, "Pack"):
            words += [f"{name}={value}" for name, value in vars(thing).items() if value]
        elif thing is not None:
            words.append(str(thing))
    return " ".join(words)


def single(
    name: str,
    operands: Sequence[object],
    settings: Any = None,
    results: Type | Sequence[Type] | None = None,
    shape: Sequence[int] = (),
    **rest: Any,
) -> Iterator[Case]:
    """One operator, whose result by default has the dtype of its first input that is fed.

    Images also come through a pool that changes nothing, and puts their channels first.
    """
    given = [operand for operand in operands if isinstance(operand, Fed)]
    values = [narrowed(operand.value) for operand in given]
    results = results or given[0].kind or values[0].dtype.name
    kinds = [results] if isinstance(results, str | Codes) else results
    rest.setdefault("codes", int(isinstance(kinds[0], Codes)))
    same = options("Pool2D", strideW=1, strideH=1, filterWidth=1, filterHeight=1)

    def is_image(value: Array) -> bool:
        return value.ndim == 4 and value.dtype.name in ("float32", "int8", "uint8")

    for pools in [False, True][: 1 + any(map(is_image, values))]:
        graph = File().main
        inputs = []
        for operand in operands:
            if isinstance(operand, Fed):
                value = narrowed(operand.value)
                kind = operand.kind or value.dtype.name
                inputs.append(graph.input(kind, value.shape))
                if pools and is_image(value):
                    inputs[-1] = graph.op("MAX_POOL_2D", inputs[-1:], same, kind, value.shape)
            elif isinstance(operand, Fixed):
                inputs.append(graph.constant(operand.value, operand.kind))
            else:
                inputs.append(ABSENT if operand is None else graph.constant(operand))  # type: ignore[arg-type]
        outputs = [graph.tensor(kind, shape) for kind in kinds]
        graph.add(name, inputs, outputs, settings)
        title = label(name, *operands, settings if hasattr(settings, "Pack") else None)
        yield Case(title + " pooled" * pools, graph.give(*outputs).file, [values], **rest)
