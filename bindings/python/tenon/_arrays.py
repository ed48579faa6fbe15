"""Arrays as views of the C interface, and the library's memory as arrays."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tenon._dtypes import PACKED_BITS, dtype_of, number_of
from tenon._errors import Status, TenonError
from tenon._library import array_of, fill
from tenon._structs import MAX_RANK, View


class SupportsDLPack(Protocol):
    def __dlpack__(self, *arguments: Any, **options: Any) -> Any: ...


Array: TypeAlias = NDArray[Any]
Tensor: TypeAlias = ArrayLike | SupportsDLPack
# A list stands for a sequence where the model declares one, and None for an absent value.
Input: TypeAlias = Tensor | Sequence[Tensor] | None
Datum: TypeAlias = Array | list[Array] | None

_CAPSULE = b"dltensor_versioned"
_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Borrowed(View):
    """A view that keeps its memory alive."""

    owner: object = None


def _can_be_read_in_place(array: Array) -> bool:
    return array.flags.aligned and array.dtype.isnative


def _borrow(array: Array) -> Borrowed:
    if array.ndim > MAX_RANK:
        raise TenonError(Status.LIMIT_EXCEEDED, f"rank {array.ndim} is over {MAX_RANK}")
    width, steps = array.itemsize, array.strides
    before, size = 0, array.nbytes
    if size and not array.flags.c_contiguous:
        spans = [(length - 1) * step for length, step in zip(array.shape, steps, strict=True)]
        before, size = -sum(span for span in spans if span < 0), sum(map(abs, spans)) + width
    start, strides = array.ctypes.data - before, tuple([step // width for step in steps])
    view = Borrowed(start, size, before, number_of(array.dtype), array.ndim, array.shape, strides)
    view.owner = array
    return view


def _pack(array: Array, width: int) -> Borrowed:
    dense = np.asarray(array, order="C")
    bits = np.unpackbits(dense.reshape(-1, 1).view(np.uint8), 1, width, "little")
    view, packed = _borrow(dense), np.packbits(bits, bitorder="little")
    view.data, view.size, view.owner = packed.ctypes.data, packed.size, packed
    return view


def _from_dlpack(tensor: Any) -> Borrowed:
    """Not through NumPy, which lacks bf16. The capsule stays unused, so it frees the tensor."""
    try:
        capsule = tensor.__dlpack__(max_version=(1, 0))
        managed = ctypes.c_void_p(_pointer_in(capsule, _CAPSULE))
    except (TypeError, ValueError):  # A producer from before DLPack 1.
        return view_of(np.from_dlpack(tensor))
    view = fill(Borrowed(), "tenon_view_from_dlpack", managed)
    view.owner = capsule
    return view


def view_of(tensor: Tensor | None) -> Borrowed:
    """With its strides and no spare bytes. None is an absent input."""
    if tensor is None:
        return Borrowed()
    if not isinstance(tensor, np.ndarray) and hasattr(tensor, "__dlpack__"):
        return _from_dlpack(tensor)
    array = np.asarray(tensor)
    if width := PACKED_BITS.get(number_of(array.dtype)):
        return _pack(array, width)
    if not _can_be_read_in_place(array):
        array = array.astype(array.dtype.newbyteorder("="))
    return _borrow(array)


def target_of(array: Array) -> Borrowed:
    """A view to write to, which can therefore be no copy."""
    if not (isinstance(array, np.ndarray) and array.flags.writeable):
        raise TenonError(Status.INVALID, "an output must be a writable NumPy array")
    if not _can_be_read_in_place(array) or number_of(array.dtype) in PACKED_BITS:
        message = "an output must be aligned, in this machine's byte order, and of whole bytes"
        raise TenonError(Status.INVALID, message)
    return _borrow(array)


def listed(views: Sequence[View]) -> "ctypes.Array[View]":
    """The structs are copied, so the list must keep their owners itself."""
    copies = array_of(View, views)
    vars(copies)["owners"] = views
    return copies


class _Memory:
    """Becomes the base of an array, which so keeps the owner alive."""

    def __init__(self, view: View, owner: object) -> None:
        self._owner = owner
        data = (view.data, False)
        self.__array_interface__ = {"shape": (view.size,), "typestr": "|u1", "data": data}


def array_over(view: View, owner: object) -> Array:
    """Shares the view's memory, unless its elements are packed."""
    dtype, shape = dtype_of(view.dtype), view.shape[: view.rank]
    if 0 in shape:
        return np.empty(shape, dtype)
    memory = np.asarray(_Memory(view, owner))
    if width := PACKED_BITS.get(view.dtype):
        bits = np.unpackbits(memory[view.offset :], None, math.prod(shape) * width, "little")
        return np.packbits(bits.reshape(-1, width), 1, "little").view(dtype).reshape(shape)
    strides = [stride * dtype.itemsize for stride in view.strides[: view.rank]]
    return np.ndarray(shape, dtype, memory.data, view.offset, strides)


def copy_of(view: View) -> Array:
    return array_over(view, None).copy()
