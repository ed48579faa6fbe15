"""Tenon's handles for tests and benchmarks: arrays in, arrays out, and TenonError on failure."""

import ctypes
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.python import abi, arrays
from tests.python.abi import Backend, call
from tests.python.arrays import Array, AttributeValue, Datum


def isa() -> str:
    return str(abi.library().tenon_isa().decode())


def operators() -> list[str]:
    library = abi.library()
    indices = map(ctypes.c_size_t, range(library.tenon_catalog_count()))
    return [library.tenon_catalog_name(index).decode() for index in indices]


@dataclass(frozen=True)
class Step:
    node: str
    op: str
    algorithm: str
    copied_bytes: int
    nanoseconds: int
    parent: int | None
    calls: int


def _step(function: str, *arguments: object) -> Step:
    info = abi.StepInfo()
    call(function, *arguments, info)
    names = (info.node.decode(), info.op.decode(), info.algorithm.decode())
    parent = info.parent if info.depth else None
    return Step(*names, info.copied_bytes, info.nanoseconds, parent, info.calls)


class _Handle:
    def __init__(self, constructor: str, *arguments: object) -> None:
        # ctypes passes this attribute in place of the object.
        self._as_parameter_ = ctypes.c_void_p()
        call(constructor, *arguments, ctypes.byref(self._as_parameter_))
        release = getattr(abi.library(), f"tenon_{type(self).__name__.strip('_').lower()}_release")
        weakref.finalize(self, release, self._as_parameter_)


class Context(_Handle):
    """Holds the policy of every model and op that is made from it."""

    def __init__(
        self,
        *,
        threads: int = 0,
        backend: Backend = Backend.AUTO,
        algorithm: str = "",
        reproducible: bool = False,
        bf16: bool = False,
        tuning_cache: Path | None = None,
        allocator: ctypes.Structure | None = None,
        memory_limit: int = 0,
    ) -> None:
        forced = algorithm.encode() or None
        policy = abi.Policy(
            algorithm=forced, backend=backend, reproducible=reproducible, precision=bf16
        )
        cache = bytes(tuning_cache) if tuning_cache else None
        options = abi.ContextOptions(
            threads=threads,
            allocator=ctypes.addressof(allocator) if allocator else None,
            memory_limit=memory_limit,
            policy=ctypes.pointer(policy),
            tuning_cache=cache,
        )
        super().__init__("tenon_context_create", options)

    def describe(self) -> abi.ContextInfo:
        info = abi.ContextInfo()
        call("tenon_context_describe", self, info)
        return info


class Canceller(_Handle):
    def __init__(self) -> None:
        super().__init__("tenon_canceller_create")

    def cancel(self) -> None:
        call("tenon_canceller_cancel", self)


class Model(_Handle):
    def __init__(
        self,
        path: Path,
        context: Context | None = None,
        *,
        passes: bool = True,
        overridable: Sequence[str] = (),
        assume_newest_opset: bool = False,
        canceller: Canceller | None = None,
        time_limit: float = 0,
        last_logits: bool = False,
    ) -> None:
        names = (ctypes.c_char_p * len(overridable))(*map(str.encode, overridable))
        options = abi.ModelOptions(
            disable_passes=not passes,
            overridable_inputs=names if overridable else None,
            overridable_input_count=len(overridable),
            assume_newest_opset=assume_newest_opset,
            canceller=canceller._as_parameter_ if canceller else None,
            time_limit=round(time_limit * 1e9),
            last_logits=last_logits,
        )
        super().__init__("tenon_model_load", context, path, options)
        info = abi.ModelInfo()
        call("tenon_model_describe", self, info)
        inputs = [self._port("tenon_model_input", i) for i in range(info.input_count)]
        outputs = [self._port("tenon_model_output", i) for i in range(info.output_count)]
        self.dtypes = {str(port.name.decode()): int(port.dtype) for port in inputs}
        self.inputs = list(self.dtypes)
        self.outputs = [str(port.name.decode()) for port in outputs]

    def _port(self, function: str, index: int) -> abi.PortInfo:
        port = abi.PortInfo()
        call(function, self, index, port)
        return port


class _Value(_Handle):
    @classmethod
    def of(cls, datum: Datum, dtype: int) -> "_Value":
        if isinstance(datum, list):
            views = arrays.views_of(datum)
            return cls("tenon_value_create_sequence", None, dtype, views, len(datum))
        return cls("tenon_value_create", None, None if datum is None else arrays.view_of(datum))

    def read(self) -> Datum:
        info = abi.ValueInfo()
        call("tenon_value_describe", self, info)
        tensors = []
        for index in range(info.count):
            view = abi.View()
            call("tenon_value_tensor", self, index, view)
            tensors.append(arrays.copy_of(view))
        return tensors if info.kind == abi.ValueKind.SEQUENCE else next(iter(tensors), None)


class Runner(_Handle):
    def __init__(self, model: Model, *, threads: int = 0, time_steps: bool = False) -> None:
        options = abi.RunnerOptions(threads=threads, time_steps=time_steps)
        super().__init__("tenon_runner_create", model, options)
        self._outputs = self._all_outputs = model.outputs
        self._dtypes = model.dtypes

    def bind(self, inputs: Mapping[str, Array]) -> Callable[[], None]:
        """A run with its arguments already converted, for timing."""
        named = [abi.NamedView(name.encode(), arrays.view_of(x)) for name, x in inputs.items()]
        views = (abi.NamedView * len(named))(*named)
        return lambda: call("tenon_runner_run", self, views, len(inputs))

    def run(self, inputs: Mapping[str, Array]) -> list[Array]:
        """Copies of the outputs, in the model's order."""
        self.bind(inputs)()
        return [self.output(name) for name in self._outputs]

    def run_values(self, inputs: Mapping[str, Datum]) -> list[Datum]:
        """Like run, where a list is a sequence and None is an absent value."""
        tensors = {name: x for name, x in inputs.items() if isinstance(x, np.ndarray)}
        others = {n: _Value.of(x, self._dtypes[n]) for n, x in inputs.items() if n not in tensors}
        views = [abi.NamedView(name.encode(), arrays.view_of(x)) for name, x in tensors.items()]
        values = [abi.NamedValue(name.encode(), x._as_parameter_) for name, x in others.items()]
        call(
            "tenon_runner_run_values",
            self,
            (abi.NamedView * len(views))(*views),
            len(views),
            (abi.NamedValue * len(values))(*values),
            len(values),
        )
        return [_Value("tenon_runner_take_value", self, name).read() for name in self._outputs]

    def output(self, name: str) -> Array:
        view = abi.View()
        call("tenon_runner_output", self, name, view)
        return arrays.copy_of(view)

    def keep_state(self, capacity: int = 0, pairs: Mapping[str, str] | None = None) -> None:
        """`pairs` has the output for each input."""
        given = [abi.StatePair(a.encode(), b.encode()) for a, b in (pairs or {}).items()]
        array = (abi.StatePair * len(given))(*given)
        options = abi.StateOptions(pairs=array, pair_count=len(given), capacity=capacity)
        call("tenon_runner_keep_state", self, options)
        carried = self.state_pairs().values()
        self._outputs = [name for name in self._all_outputs if name not in carried]

    def state_pairs(self) -> dict[str, str]:
        pairs = [abi.StatePair() for _ in range(self._describe_state().pair_count)]
        for index, pair in enumerate(pairs):
            call("tenon_runner_state_pair", self, index, pair)
        return {pair.input.decode(): pair.output.decode() for pair in pairs}

    def state_length(self) -> int:
        return int(self._describe_state().length)

    def reset_state(self) -> None:
        call("tenon_runner_reset_state", self)

    def truncate_state(self, length: int) -> None:
        call("tenon_runner_truncate_state", self, length)

    def state(self, name: str) -> Array:
        view = abi.View()
        call("tenon_runner_get_state", self, name, view)
        return arrays.copy_of(view)

    def set_state(self, name: str, value: Array) -> None:
        call("tenon_runner_set_state", self, name, arrays.view_of(value))

    def _describe_state(self) -> abi.StateInfo:
        info = abi.StateInfo()
        call("tenon_runner_describe_state", self, info)
        return info

    def steps(self) -> list[Step]:
        info = abi.RunnerInfo()
        call("tenon_runner_describe", self, info)
        return [_step("tenon_runner_step", self, index) for index in range(info.step_count)]

    def profile_steps(self) -> list[Step]:
        """Those inside subgraphs too, each with its own time."""
        info = abi.RunnerInfo()
        call("tenon_runner_describe", self, info)
        return [_step("tenon_runner_profile_step", self, i) for i in range(info.profile_step_count)]

    def set_deadline(self, seconds: float | None) -> None:
        nanoseconds = 2**64 - 1 if seconds is None else round(seconds * 1e9)
        call("tenon_runner_set_deadline", self, nanoseconds)


class Op(_Handle):
    def __init__(
        self,
        name: str,
        attributes: Mapping[str, AttributeValue] | None = None,
        context: Context | None = None,
        *,
        constants: Sequence[Array | None] = (),
    ) -> None:
        borrowed: list[object] = []
        given = [arrays.attribute_of(*item, borrowed) for item in (attributes or {}).items()]
        packed = (abi.Attribute * len(given))(*given)
        options = abi.OpOptions(constants=arrays.views_of(constants), constant_count=len(constants))
        super().__init__("tenon_op_create", context, name, packed, len(given), options)

    def run(self, *inputs: Array | None, output_count: int = 1) -> list[Array]:
        shapes = (abi.View * output_count)()
        call(
            "tenon_op_output_shapes",
            self,
            arrays.views_of(inputs),
            len(inputs),
            shapes,
            len(shapes),
        )
        outputs = [arrays.empty_like(shape) for shape in shapes]
        written = self.bind(inputs, outputs)()
        # Where a shape depends on the data, only the start of the buffer is the result.
        return [arrays.copy_of(view) for view in written]

    def bind(
        self, inputs: Sequence[Array | None], outputs: Sequence[Array]
    ) -> Callable[[], ctypes.Array[abi.View]]:
        """A run into the caller's arrays, with its arguments already converted."""
        sources, targets = arrays.views_of(inputs), arrays.views_of(outputs)
        operands = (sources, len(inputs), targets, len(outputs))
        prepared = abi.prepared("tenon_op_run", self, *operands, None, 0)

        def run() -> ctypes.Array[abi.View]:
            prepared()
            return targets

        return run

    def step(self) -> Step:
        return _step("tenon_op_step", self)
