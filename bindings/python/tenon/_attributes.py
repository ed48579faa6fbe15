"""Python's values as an operator's attributes."""

import ctypes
from collections.abc import Mapping, Sequence
from enum import IntEnum
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from tenon._arrays import Array, view_of
from tenon._dtypes import number_of
from tenon._errors import Status, TenonError
from tenon._library import array_of, encode, integer, strings
from tenon._structs import Attribute

AttributeValue: TypeAlias = float | str | Array | np.dtype[Any] | Sequence[float] | Sequence[str]


class AttributeType(IntEnum):
    INT = 1
    FLOAT = 2
    STRING = 3
    TENSOR = 4
    INTS = 5
    FLOATS = 6
    STRINGS = 7
    DTYPE = 8


def _int64(name: str, value: Any) -> int:
    return integer(name, value, least=-(1 << 63))


def _data_of(name: str, value: Any) -> tuple[AttributeType, Any]:
    if isinstance(value, str):
        return AttributeType.STRING, ctypes.create_string_buffer(encode(value))
    if isinstance(value, np.ndarray):
        return AttributeType.TENSOR, view_of(value)
    if isinstance(value, Sequence):
        if all(isinstance(item, Integral) for item in value):
            items = [_int64(name, item) for item in value]
            return AttributeType.INTS, (ctypes.c_int64 * len(value))(*items)
        if all(isinstance(item, Real) for item in value):
            return AttributeType.FLOATS, (ctypes.c_float * len(value))(*value)
        if all(isinstance(item, str) for item in value):
            return AttributeType.STRINGS, strings(value)
    raise TenonError(Status.INVALID, f"the attribute {name} cannot be {value!r}")


def _attribute_of(name: str, value: Any, owners: list[object]) -> Attribute:
    if isinstance(value, np.dtype):
        return Attribute(encode(name), AttributeType.DTYPE, integer=number_of(value))
    if isinstance(value, Integral):
        return Attribute(encode(name), AttributeType.INT, integer=_int64(name, value))
    if isinstance(value, Real):
        return Attribute(encode(name), AttributeType.FLOAT, real=value)
    kind, data = _data_of(name, value)
    owners.append(data)
    count = 0 if kind in (AttributeType.STRING, AttributeType.TENSOR) else len(value)
    return Attribute(encode(name), kind, data=ctypes.addressof(data), count=count)


def attributes_of(values: Mapping[str, AttributeValue]) -> "ctypes.Array[Attribute]":
    owners: list[object] = []
    attributes = array_of(Attribute, [_attribute_of(*item, owners) for item in values.items()])
    vars(attributes)["owners"] = owners
    return attributes
