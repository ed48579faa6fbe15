"""The C interface in ctypes. Option structs end at the last field that tests use."""

import ctypes
import functools
import os
from collections.abc import Callable, Sequence
from ctypes import (
    POINTER,
    Structure,
    c_char_p,
    c_float,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar

MAX_RANK = 8


class Status(IntEnum):
    INVALID = 1
    UNSUPPORTED = 2
    NOT_FOUND = 3
    OUT_OF_MEMORY = 4
    LIMIT_EXCEEDED = 5
    CANCELLED = 6
    INTERNAL = 7
    IO_ERROR = 8
    DEADLINE_EXCEEDED = 9


class Backend(IntEnum):
    AUTO = 0
    NAIVE = 1
    XNNPACK = 2
    SIMD = 3


class AttributeType(IntEnum):
    INT = 1
    FLOAT = 2
    STRING = 3
    TENSOR = 4
    INTS = 5
    FLOATS = 6
    STRINGS = 7


class ValueKind(IntEnum):
    TENSOR = 0
    SEQUENCE = 1
    ABSENT = 2


class TenonError(Exception):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(f"{status.name}: {message}")
        self.status = status


class Sized(Structure):
    _fields_: ClassVar[Sequence[tuple[str, Any]]] = (("struct_size", c_size_t),)

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class View(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("size", c_size_t),
        ("offset", c_size_t),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * MAX_RANK),
        ("strides", c_int64 * MAX_RANK),
    )


class NamedView(Structure):
    _fields_ = (("name", c_char_p), ("view", View))


class NamedValue(Structure):
    _fields_ = (("name", c_char_p), ("value", c_void_p))


class ValueInfo(Sized):
    _fields_ = (("kind", c_int32), ("dtype", c_int32), ("count", c_size_t))


class Attribute(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int32),
        ("real", c_float),
        ("integer", c_int64),
        ("data", c_void_p),
        ("count", c_size_t),
    )


class Policy(Sized):
    _fields_ = (
        ("algorithm", c_char_p),
        ("backend", c_int32),
        ("required", c_uint32),
        ("forbidden", c_uint32),
        ("reproducible", c_int32),
        ("autotune", c_int32),
        ("has_workspace_limit", c_int32),
        ("workspace_limit", c_size_t),
        ("precision", c_int32),
        ("reserved", c_int32),
    )


class ContextOptions(Sized):
    _fields_ = (
        ("threads", c_int32),
        ("pin_threads", c_int32),
        ("allocator", c_void_p),
        ("memory_limit", c_size_t),
        ("policy", POINTER(Policy)),
        ("tuning_cache", c_char_p),
    )


class ContextInfo(Sized):
    _fields_ = (("threads", c_int32), ("bytes_in_use", c_size_t), ("peak_bytes", c_size_t))


class ModelOptions(Sized):
    _fields_ = (
        ("policy", POINTER(Policy)),
        ("shapes", c_void_p),
        ("shape_count", c_size_t),
        ("disable_passes", c_int32),
        ("keep_weights", c_int32),
        ("extra_outputs", POINTER(c_char_p)),
        ("extra_output_count", c_size_t),
        ("resolver", c_void_p),
        ("resolver_user_data", c_void_p),
        ("overridable_inputs", POINTER(c_char_p)),
        ("overridable_input_count", c_size_t),
        ("assume_newest_opset", c_int32),
        ("canceller", c_void_p),
        ("time_limit", c_uint64),
        ("last_logits", c_int64),
    )


class StatePair(Structure):
    _fields_ = (("input", c_char_p), ("output", c_char_p))


class StateOptions(Sized):
    _fields_ = (("pairs", POINTER(StatePair)), ("pair_count", c_size_t), ("capacity", c_size_t))


class StateInfo(Sized):
    _fields_ = (("pair_count", c_size_t), ("length", c_size_t), ("capacity", c_size_t))


class RunnerOptions(Sized):
    _fields_ = (("threads", c_int32), ("time_steps", c_int32))


class OpOptions(Sized):
    _fields_ = (
        ("threads", c_int32),
        ("policy", POINTER(Policy)),
        ("constants", POINTER(View)),
        ("constant_count", c_size_t),
    )


class ModelInfo(Sized):
    _fields_ = (("input_count", c_size_t), ("output_count", c_size_t))


class PortInfo(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * MAX_RANK),
        ("symbols", c_char_p * MAX_RANK),
    )


class RunnerInfo(Sized):
    _fields_ = (
        ("step_count", c_size_t),
        ("arena_bytes", c_size_t),
        ("profile_step_count", c_size_t),
    )


class StepInfo(Sized):
    _fields_ = (
        ("node", c_char_p),
        ("op", c_char_p),
        ("algorithm", c_char_p),
        ("attributes", c_uint32),
        ("workspace_bytes", c_size_t),
        ("copied_bytes", c_size_t),
        ("nanoseconds", c_uint64),
        ("depth", c_size_t),
        ("parent", c_size_t),
        ("calls", c_uint64),
    )


class OperatorInfo(Sized):
    _fields_ = (
        ("summary", c_char_p),
        ("input_count", c_size_t),
        ("output_count", c_size_t),
        ("attribute_count", c_size_t),
        ("algorithm_count", c_size_t),
    )


class OperandInfo(Sized):
    _fields_ = (("name", c_char_p), ("flags", c_uint32), ("dtypes", c_uint64))


class AttributeInfo(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int32),
        ("required", c_int32),
        ("default_value", c_char_p),
        ("choices", c_char_p),
    )


class AlgorithmInfo(Sized):
    _fields_ = (("name", c_char_p),)


@functools.cache
def library() -> ctypes.CDLL:
    """$TENON_LIBRARY, or else the one among Bazel's runfiles, or else the last that Bazel built."""
    path = Path("capi/libtenon.so").absolute()
    if not path.exists():
        path = Path(__file__).resolve().parents[2] / "bazel-bin/capi/libtenon.so"
    path = Path(os.environ.get("TENON_LIBRARY", path))
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing. Run: tools/bazel build //capi:libtenon_so")
    loaded = ctypes.CDLL(str(path))
    for function in (loaded.tenon_last_error, loaded.tenon_catalog_name, loaded.tenon_isa):
        function.restype = c_char_p
    loaded.tenon_dtype_name.restype = c_char_p
    loaded.tenon_catalog_count.restype = c_size_t
    return loaded


def prepared(function: str, *arguments: object) -> Callable[[], None]:
    """A call that returns a status, ready to repeat. Structs go by address, and ints as size_t."""
    target, converted = getattr(library(), function), tuple(map(_argument, arguments))

    def run() -> None:
        if status := target(*converted):
            raise TenonError(Status(status), library().tenon_last_error().decode(errors="replace"))

    return run


def call(function: str, *arguments: object) -> None:
    prepared(function, *arguments)()


def _argument(value: object) -> object:
    match value:
        case Structure():
            return ctypes.byref(value)
        case int():
            return c_size_t(value)
        case str() | Path():
            return os.fsencode(value)
    return value
