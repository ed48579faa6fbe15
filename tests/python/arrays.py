"""NumPy arrays as views and attributes of the C interface, and back."""

import ctypes
import weakref
from collections.abc import Sequence
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from tests.python import abi

Array: TypeAlias = NDArray[Any]
Datum: TypeAlias = Array | list[Array] | None
AttributeValue: TypeAlias = float | str | Array | Sequence[float] | Sequence[str]

# By tenon_dtype, which is also ONNX's number.
DTYPES: dict[int, np.dtype[Any]] = {
    1: np.dtype(np.float32),
    2: np.dtype(np.uint8),
    3: np.dtype(np.int8),
    4: np.dtype(np.uint16),
    5: np.dtype(np.int16),
    6: np.dtype(np.int32),
    7: np.dtype(np.int64),
    9: np.dtype(np.bool_),
    10: np.dtype(np.float16),
    11: np.dtype(np.float64),
    12: np.dtype(np.uint32),
    13: np.dtype(np.uint64),
    16: np.dtype(ml_dtypes.bfloat16),
    17: np.dtype(ml_dtypes.float8_e4m3fn),
    18: np.dtype(ml_dtypes.float8_e4m3fnuz),
    19: np.dtype(ml_dtypes.float8_e5m2),
    20: np.dtype(ml_dtypes.float8_e5m2fnuz),
    21: np.dtype(ml_dtypes.uint4),
    22: np.dtype(ml_dtypes.int4),
    23: np.dtype(ml_dtypes.float4_e2m1fn),
    24: np.dtype(ml_dtypes.float8_e8m0fnu),
    25: np.dtype(ml_dtypes.uint2),
    26: np.dtype(ml_dtypes.int2),
    27: np.dtype(ml_dtypes.float6_e2m3fn),
    28: np.dtype(ml_dtypes.float6_e3m2fn),
}
_NUMBERS = {dtype: number for number, dtype in DTYPES.items()}
# NumPy gives each element of these a byte, where Tenon packs it into so many bits.
PACKED_BITS = {21: 4, 22: 4, 23: 4, 25: 2, 26: 2, 27: 6, 28: 6}


def _packed_view_of(array: Array) -> abi.View:
    width = PACKED_BITS[_NUMBERS[array.dtype]]
    bits = np.unpackbits(array.ravel().view(np.uint8)[:, None], 1, width, "little")
    packed = np.packbits(bits, bitorder="little")
    view = view_of(np.empty(array.shape, np.uint8))
    view.data, view.size, view.dtype = packed.ctypes.data, packed.size, _NUMBERS[array.dtype]
    # Views are copied into arrays of them, so the bytes must last as long as the array does.
    weakref.finalize(array, packed.view)
    return view


def view_of(array: Array | None) -> abi.View:
    """Borrows the array, with its strides and no spare bytes. None is an absent input."""
    if array is None:
        return abi.View()
    if _NUMBERS[array.dtype] in PACKED_BITS:
        return _packed_view_of(array)
    start, end = byte_bounds(array)
    view = abi.View(
        start, end - start, array.ctypes.data - start, _NUMBERS[array.dtype], array.ndim
    )
    view.shape[: array.ndim] = array.shape
    view.strides[: array.ndim] = [stride // array.itemsize for stride in array.strides]
    return view


def views_of(arrays: Sequence[Array | None]) -> ctypes.Array[abi.View]:
    views = (abi.View * len(arrays))(*map(view_of, arrays))
    vars(views)["arrays"] = list(arrays)  # Keeps the memory alive.
    return views


def empty_like(view: abi.View) -> Array:
    return np.empty(view.shape[: view.rank], DTYPES[view.dtype])


def copy_of(view: abi.View) -> Array:
    array = empty_like(view)
    if width := PACKED_BITS.get(view.dtype):
        start, size = (view.data or 0) + view.offset, (array.size * width + 7) // 8
        packed = np.frombuffer(ctypes.string_at(start, size), np.uint8)
        bits = np.unpackbits(packed, None, array.size * width, "little").reshape(-1, width)
        return np.packbits(bits, 1, "little").view(array.dtype).reshape(array.shape)
    if array.size:
        start, strides = view.data + view.offset, view.strides[: view.rank]
        last = sum(
            (length - 1) * stride for length, stride in zip(array.shape, strides, strict=True)
        )
        memory = (ctypes.c_char * ((last + 1) * array.itemsize)).from_address(start)
        steps = [stride * array.itemsize for stride in strides]
        array[...] = np.ndarray(array.shape, array.dtype, memoryview(memory), strides=steps)
    return array


def attribute_of(name: str, value: AttributeValue, borrowed: list[object]) -> abi.Attribute:
    """Adds what the attribute points to, which must outlive it, to `borrowed`."""
    kinds = abi.AttributeType
    data: ctypes.Array[Any] | abi.View
    if isinstance(value, int):
        return abi.Attribute(name.encode(), kinds.INT, integer=value)
    if isinstance(value, float):
        return abi.Attribute(name.encode(), kinds.FLOAT, real=value)
    if isinstance(value, str):
        kind, data = kinds.STRING, ctypes.create_string_buffer(value.encode())
    elif isinstance(value, np.ndarray):
        kind, data = kinds.TENSOR, view_of(value)
    elif all(isinstance(item, int) for item in value):
        kind, data = kinds.INTS, (ctypes.c_int64 * len(value))(*map(int, value))
    elif isinstance(value[0], str):
        kind, data = (
            kinds.STRINGS,
            (ctypes.c_char_p * len(value))(*(str(s).encode() for s in value)),
        )
    else:
        kind, data = kinds.FLOATS, (ctypes.c_float * len(value))(*map(float, value))
    borrowed.append(data)
    count = len(value) if kind in (kinds.INTS, kinds.FLOATS, kinds.STRINGS) else 0
    return abi.Attribute(name.encode(), kind, data=ctypes.addressof(data), count=count)
