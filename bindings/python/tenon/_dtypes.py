"""Between NumPy's dtypes and Tenon's numbers, which are ONNX's."""

import functools
import importlib
from typing import Any

import numpy as np

from tenon._errors import Status, TenonError

_OF_NUMPY = {
    1: "float32",
    2: "uint8",
    3: "int8",
    4: "uint16",
    5: "int16",
    6: "int32",
    7: "int64",
    9: "bool",
    10: "float16",
    11: "float64",
    12: "uint32",
    13: "uint64",
}
_OF_ML_DTYPES = {
    16: "bfloat16",
    17: "float8_e4m3fn",
    18: "float8_e4m3fnuz",
    19: "float8_e5m2",
    20: "float8_e5m2fnuz",
    21: "uint4",
    22: "int4",
    23: "float4_e2m1fn",
    24: "float8_e8m0fnu",
    25: "uint2",
    26: "int2",
    27: "float6_e2m3fn",
    28: "float6_e3m2fn",
}
NAMES = _OF_NUMPY | _OF_ML_DTYPES
NUMBERS = {name: number for number, name in NAMES.items()}
# NumPy gives each element of these a byte, where Tenon packs it into so many bits.
PACKED_BITS = {21: 4, 22: 4, 23: 4, 25: 2, 26: 2, 27: 6, 28: 6}


@functools.cache
def dtype_of(number: int) -> np.dtype[Any]:
    if number in _OF_NUMPY:
        return np.dtype(NAMES[number])
    try:
        scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), NAMES[number])
    except (ImportError, AttributeError) as error:
        message = f"an array of {NAMES[number]} needs a recent ml_dtypes package"
        raise TenonError(Status.UNSUPPORTED, message) from error
    return np.dtype(scalar)


@functools.cache
def number_of(dtype: np.dtype[Any]) -> int:
    if dtype.name not in NUMBERS:
        raise TenonError(Status.UNSUPPORTED, f"Tenon has no dtype for NumPy's {dtype}")
    return NUMBERS[dtype.name]
