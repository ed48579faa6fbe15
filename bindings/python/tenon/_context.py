import ctypes
import os
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias

from tenon import _structs
from tenon._errors import Status, TenonError
from tenon._library import Handle, decode, encode, fill, integer, library, without_nul

FilePath: TypeAlias = str | os.PathLike[str]
_PRECISIONS = ("full", "bf16")


def encode_path(path: FilePath) -> bytes:
    return without_nul(os.fsencode(path))


def isa() -> str:
    """The instruction set in use, such as "avx2"."""
    return decode(library().tenon_isa())


def version() -> str:
    number = library().tenon_version()
    return f"{number // 1_000_000}.{number // 1000 % 1000}.{number % 1000}"


def checked(context: "Context | None") -> "Context | None":
    """The library cannot tell one kind of handle from another."""
    if not isinstance(context, Context | None):
        raise TypeError(f"this needs a Context, not {type(context).__name__}")
    return context


class Backend(IntEnum):
    """Any but AUTO is preferred, and naive runs whatever it lacks."""

    AUTO = 0
    NAIVE = 1
    XNNPACK = 2
    SIMD = 3


@dataclass(frozen=True)
class MemoryUse:
    bytes_in_use: int
    peak_bytes: int


class Context:
    """The threads, memory, policy and tuning cache of each model and op that is made from it.

    `threads` and `memory_limit`, in bytes, are the machine's when 0. `algorithm` forces one by
    name. `reproducible` gives the same bits for every run, thread count and batch.
    """

    def __init__(
        self,
        *,
        threads: int = 0,
        pin_threads: bool = False,
        memory_limit: int = 0,
        tuning_cache: FilePath | None = None,
        backend: Backend = Backend.AUTO,
        algorithm: str = "",
        reproducible: bool = False,
        precision: Literal["full", "bf16"] = "full",
        autotune: bool = False,
        workspace_limit: int | None = None,
    ) -> None:
        if precision not in _PRECISIONS:
            raise TenonError(Status.INVALID, f"precision is 'full' or 'bf16', not {precision!r}")
        policy = _structs.Policy(
            algorithm=encode(algorithm) or None,
            backend=backend,
            reproducible=reproducible,
            autotune=autotune,
            has_workspace_limit=workspace_limit is not None,
            workspace_limit=integer("workspace_limit", workspace_limit or 0),
            precision=_PRECISIONS.index(precision),
        )
        options = _structs.ContextOptions(
            threads=integer("threads", threads, bits=31),
            pin_threads=pin_threads,
            memory_limit=integer("memory_limit", memory_limit),
            policy=ctypes.pointer(policy),
            tuning_cache=encode_path(tuning_cache) if tuning_cache else None,
        )
        # ctypes passes this attribute in place of the object.
        self._as_parameter_ = self._create(options)

    def _create(self, options: _structs.ContextOptions) -> Handle:
        return Handle.made_by("context", "tenon_context_create", options)

    @property
    def threads(self) -> int:
        return int(fill(_structs.ContextInfo(), "tenon_context_describe", self).threads)

    def memory(self) -> MemoryUse:
        """It counts the outputs that are still alive."""
        info = fill(_structs.ContextInfo(), "tenon_context_describe", self)
        return MemoryUse(info.bytes_in_use, info.peak_bytes)
