"""The structs of the C interface. Those with a size end at the last field that is used."""

from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any, ClassVar

MAX_RANK = 8
SPARE_BYTES = 64


class Sized(Structure):
    _fields_: ClassVar[Sequence[tuple[str, Any]]] = (("struct_size", c_size_t),)

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=sizeof(self), **fields)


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


class InputShape(Structure):
    _fields_ = (("name", c_char_p), ("rank", c_int32), ("shape", c_int64 * MAX_RANK))


class ModelOptions(Sized):
    _fields_ = (
        ("policy", POINTER(Policy)),
        ("shapes", POINTER(InputShape)),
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
        ("data_folder", c_char_p),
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
        ("keep_weights", c_int32),
        ("policy", POINTER(Policy)),
        ("constants", POINTER(View)),
        ("constant_count", c_size_t),
    )


class ModelInfo(Sized):
    _fields_ = (
        ("input_count", c_size_t),
        ("output_count", c_size_t),
        ("producer", c_char_p),
        ("producer_version", c_char_p),
        ("description", c_char_p),
        ("version", c_int64),
        ("metadata_count", c_size_t),
        ("overridable_count", c_size_t),
        ("domain", c_char_p),
        ("graph_name", c_char_p),
        ("graph_description", c_char_p),
        ("variable_count", c_size_t),
    )


class PortInfo(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * MAX_RANK),
        ("symbols", c_char_p * MAX_RANK),
        ("kind", c_int32),
        ("optional", c_int32),
        ("scale", c_float),
        ("zero_point", c_int32),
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
    _fields_ = (("name", c_char_p), ("attributes", c_uint32), ("workspace_bytes", c_size_t))


class CheckErrors(Structure):
    _fields_ = (("largest", c_double), ("mean", c_double), ("bias", c_double))


class VerifyStep(Sized):
    _fields_ = (
        ("index", c_size_t),
        ("count", c_size_t),
        ("node", c_char_p),
        ("op", c_char_p),
        ("algorithm", c_char_p),
        ("passed", c_int32),
        ("first_non_finite", c_int32),
        ("errors", CheckErrors),
        ("limits", CheckErrors),
        ("failure", c_char_p),
    )


class VerifyOutput(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("passed", c_int32),
        ("error", c_double),
        ("limit", c_double),
        ("failure", c_char_p),
    )


class TuneStep(Sized):
    _fields_ = (
        ("index", c_size_t),
        ("count", c_size_t),
        ("node", c_char_p),
        ("op", c_char_p),
        ("heuristic", c_char_p),
        ("winner", c_char_p),
        ("candidate_count", c_size_t),
        ("heuristic_nanoseconds", c_uint64),
        ("winner_nanoseconds", c_uint64),
    )


ON_VERIFIED_STEP = CFUNCTYPE(c_int32, c_void_p, POINTER(VerifyStep))
ON_VERIFIED_OUTPUT = CFUNCTYPE(None, c_void_p, POINTER(VerifyOutput))
ON_TUNED_STEP = CFUNCTYPE(c_int32, c_void_p, POINTER(TuneStep))


class VerifyOptions(Sized):
    _fields_ = (
        ("progress", ON_VERIFIED_STEP),
        ("user_data", c_void_p),
        ("on_output", ON_VERIFIED_OUTPUT),
        ("output_user_data", c_void_p),
    )


class VerifyReport(Sized):
    _fields_ = (
        ("step_count", c_size_t),
        ("failed_count", c_size_t),
        ("first_failed_node", c_char_p),
        ("failure", c_char_p),
        ("first_non_finite_node", c_char_p),
    )


class TuneOptions(Sized):
    _fields_ = (("progress", ON_TUNED_STEP), ("user_data", c_void_p))
