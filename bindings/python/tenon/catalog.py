"""The operators that Op can make."""

import ctypes
from dataclasses import dataclass

from tenon import _structs
from tenon._attributes import AttributeType
from tenon._dtypes import NAMES
from tenon._library import decode, fill, library

__all__ = ["Attribute", "AttributeType", "Operand", "Operator", "describe", "operators"]
_OPTIONAL, _VARIADIC = 1, 2


@dataclass(frozen=True)
class Operand:
    name: str
    is_optional: bool
    is_variadic: bool
    dtypes: tuple[str, ...]  # NumPy's names for those that an input may have.


@dataclass(frozen=True)
class Attribute:
    name: str
    type: AttributeType
    is_required: bool
    default: str  # As text, with commas in a list; "" if there is none.
    choices: tuple[str, ...]  # The values that a string may take; none for any.


@dataclass(frozen=True)
class Operator:
    summary: str
    inputs: list[Operand]
    outputs: list[Operand]
    attributes: list[Attribute]
    algorithms: list[str]  # In the heuristic's order of preference.


def operators() -> list[str]:
    indices = map(ctypes.c_size_t, range(library().tenon_catalog_count()))
    return [decode(library().tenon_catalog_name(index)) for index in indices]


def _operand(function: str, op: str, index: int) -> Operand:
    info = fill(_structs.OperandInfo(), function, op, index)
    dtypes = tuple(name for number, name in NAMES.items() if info.dtypes >> number & 1)
    flags = (bool(info.flags & _OPTIONAL), bool(info.flags & _VARIADIC))
    return Operand(decode(info.name), *flags, dtypes)


def _attribute(op: str, index: int) -> Attribute:
    info = fill(_structs.AttributeInfo(), "tenon_catalog_attribute", op, index)
    kind, default = AttributeType(info.type), decode(info.default_value)
    choices = tuple(filter(None, decode(info.choices).split(",")))
    return Attribute(decode(info.name), kind, bool(info.required), default, choices)


def _algorithm(op: str, index: int) -> str:
    return decode(fill(_structs.AlgorithmInfo(), "tenon_catalog_algorithm", op, index).name)


def describe(op: str) -> Operator:
    info = fill(_structs.OperatorInfo(), "tenon_catalog_describe", op)
    return Operator(
        decode(info.summary),
        [_operand("tenon_catalog_input", op, index) for index in range(info.input_count)],
        [_operand("tenon_catalog_output", op, index) for index in range(info.output_count)],
        [_attribute(op, index) for index in range(info.attribute_count)],
        [_algorithm(op, index) for index in range(info.algorithm_count)],
    )
