"""A model's inputs and outputs, and the values that pass through them."""

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tenon import _structs
from tenon._arrays import Borrowed, Datum, Input, array_over, copy_of, listed, view_of
from tenon._dtypes import NAMES, NUMBERS, dtype_of, number_of
from tenon._errors import Status, TenonError
from tenon._library import Handle, array_of, decode, encode, fail, fill, integer, library
from tenon._structs import NamedView

_SEQUENCE = 1


@dataclass(frozen=True)
class Port:
    """An input or output as the file declares it. None stands for what it leaves open."""

    dtype: str | None  # NumPy's name.
    shape: tuple[int | str | None, ...] | None  # A string names a free dimension.
    is_sequence: bool
    is_optional: bool
    # Of one that the file marks as quantised: real = (code - zero_point) * scale.
    scale: float | None = None
    zero_point: int = 0


def ports_of(function: str, model: object, count: int) -> list[tuple[str, Port]]:
    ports = []
    for index in range(count):
        info = fill(_structs.PortInfo(), function, model, index)
        axes = list(zip(info.shape, info.symbols, strict=True))[: max(info.rank, 0)]
        shape = tuple(length if length >= 0 else decode(name) or None for length, name in axes)
        known = shape if info.rank >= 0 else None
        kind = (info.kind == _SEQUENCE, bool(info.optional))
        port = Port(NAMES.get(info.dtype), known, *kind, info.scale or None, info.zero_point)
        ports.append((decode(info.name), port))
    return ports


def shapes_of(shapes: Mapping[str, Sequence[int]]) -> "ctypes.Array[_structs.InputShape]":
    given = []
    for name, shape in shapes.items():
        if len(shape) > _structs.MAX_RANK:
            raise TenonError(Status.LIMIT_EXCEEDED, f"'{name}' has rank {len(shape)}")
        lengths = tuple(integer(f"a length of '{name}'", each, least=-1) for each in shape)
        given.append(_structs.InputShape(encode(name), len(shape), lengths))
    return array_of(_structs.InputShape, given)


def _view_for(port: Port | None, value: Any) -> Borrowed:
    """Python's own numbers have no dtype, so they take the port's if they fit it."""
    if type(value) in (bool, int, float, list, tuple) and port and port.dtype:
        given = np.asarray(value)
        number_of(given.dtype)
        value = given.astype(dtype_of(NUMBERS[port.dtype]))
        if value.dtype.kind in "biu" and not np.array_equal(value, given):
            raise TenonError(Status.INVALID, f"its numbers do not fit {port.dtype}")
    return view_of(value)


def _value_for(port: Port | None, elements: Any) -> Handle:
    if elements is None or port is None:
        return Handle.made_by("value", "tenon_value_create", None, None)
    views = listed([_view_for(port, element) for element in elements])
    dtype = NUMBERS[port.dtype] if port.dtype else 0
    return Handle.made_by("value", "tenon_value_create_sequence", None, dtype, views, len(views))


def named_views(views: Mapping[str, Borrowed]) -> "ctypes.Array[NamedView]":
    named = array_of(NamedView, [NamedView(encode(name), view) for name, view in views.items()])
    vars(named)["owners"] = views
    return named


class Feed:
    """The inputs of a run as the library takes them. It keeps their memory alive."""

    def __init__(self, ports: Mapping[str, Port], inputs: Mapping[str, Input]) -> None:
        views, self._owners = {}, {}
        for name, value in inputs.items():
            port = ports.get(name)
            try:
                if value is None or (port and port.is_sequence and isinstance(value, Sequence)):
                    self._owners[name] = _value_for(port, value)
                else:
                    views[name] = _view_for(port, value)
            except TenonError as error:
                raise TenonError(error.status, f"input '{name}': {error.message}") from None
        self.views = named_views(views)
        values = [_structs.NamedValue(encode(n), x.value) for n, x in self._owners.items()]
        self.values = array_of(_structs.NamedValue, values)

    def tensors(self) -> "tuple[ctypes.Array[NamedView], int]":
        if self._owners:
            raise TenonError(Status.UNSUPPORTED, f"this takes only tensors, not {[*self._owners]}")
        return self.views, len(self.views)


def take_output(runner: Handle, name: str) -> Datum:
    tensor, view, api = Handle("tensor"), _structs.View(), library()
    status = api.tenon_runner_take_output(runner, encode(name), ctypes.byref(tensor))
    # A file need not declare which outputs are tensors.
    if status == Status.INVALID:
        return _read(Handle.made_by("value", "tenon_runner_take_value", runner, name))
    if status := status or api.tenon_tensor_view(tensor, ctypes.byref(view)):
        fail(status)
    return array_over(view, tensor)


def _read(value: Handle) -> Datum:
    info = fill(_structs.ValueInfo(), "tenon_value_describe", value)
    views = (fill(_structs.View(), "tenon_value_tensor", value, i) for i in range(info.count))
    tensors = list(map(copy_of, views))
    return tensors if info.kind == _SEQUENCE else next(iter(tensors), None)
