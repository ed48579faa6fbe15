"""Calls into libtenon. ctypes gives up the GIL for each."""

import ctypes
import functools
import operator
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar

from tenon._errors import Status, TenonError

Item = TypeVar("Item", bound=ctypes.Structure)


@functools.cache
def library() -> ctypes.CDLL:
    path = os.environ.get("TENON_LIBRARY") or str(Path(__file__).with_name("libtenon.so"))
    loaded = ctypes.CDLL(path)
    for name in ("last_error", "catalog_name", "isa", "dtype_name"):
        getattr(loaded, f"tenon_{name}").restype = ctypes.c_char_p
    loaded.tenon_catalog_count.restype = ctypes.c_size_t
    return loaded


def encode(text: str) -> bytes:
    """Names in a file need not be UTF-8, and must come back as they were."""
    return without_nul(text.encode(errors="surrogateescape"))


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def without_nul(text: bytes) -> bytes:
    if b"\0" in text:
        raise TenonError(Status.INVALID, f"{text!r} holds a NUL")
    return text


def integer(name: str, value: int, *, least: int = 0, bits: int = 63) -> int:
    """ctypes would wrap a number that does not fit."""
    if not least <= operator.index(value) < 1 << bits:
        raise TenonError(Status.INVALID, f"{name} is out of range: {value}")
    return operator.index(value)


def nanoseconds(seconds: float) -> int:
    if not seconds >= 0:
        raise TenonError(Status.INVALID, f"a time cannot be {seconds} seconds")
    return round(min(seconds * 1e9, 2.0**62))


def array_of(kind: type[Item], items: Sequence[Item]) -> "ctypes.Array[Item]":
    return (kind * len(items))(*items)


def strings(texts: Sequence[str]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(texts))(*map(encode, texts))


def fail(status: int) -> NoReturn:
    raise TenonError(Status(status), library().tenon_last_error().decode(errors="replace"))


def _argument(value: object) -> object:
    if isinstance(value, ctypes.Structure):
        return ctypes.byref(value)
    if isinstance(value, int):
        return ctypes.c_size_t(value)
    if isinstance(value, str):
        return encode(value)
    return value


def prepared(function: str, *arguments: object) -> Callable[[], int]:
    """A call that gives a status, ready to repeat. Structs go by address, and ints as size_t."""
    return functools.partial(getattr(library(), function), *map(_argument, arguments))


def call(function: str, *arguments: object) -> None:
    if status := prepared(function, *arguments)():
        fail(status)


def fill(result: Item, function: str, *arguments: object) -> Item:
    """For a function whose last argument is a struct that it writes."""
    call(function, *arguments, result)
    return result


def text_from(function: str, *arguments: object) -> str:
    text = ctypes.c_char_p()
    call(function, *arguments, ctypes.byref(text))
    try:
        return decode(text.value or b"")
    finally:
        library().tenon_text_release(text)


class Handle(ctypes.c_void_p):
    """Owns one of the library's objects."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._release = getattr(library(), f"tenon_{kind}_release")

    @classmethod
    def made_by(cls, kind: str, function: str, *arguments: object) -> "Handle":
        handle = cls(kind)
        call(function, *arguments, ctypes.byref(handle))
        return handle

    def __del__(self) -> None:
        if self.value:
            self._release(self)
