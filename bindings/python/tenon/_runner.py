import functools
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tenon import _structs
from tenon._arrays import Array, Input, Tensor, copy_of, target_of, view_of
from tenon._cancel import Canceller, Flag, handler_deferred, interruptible
from tenon._context import FilePath, encode_path
from tenon._library import (
    Handle,
    array_of,
    call,
    decode,
    encode,
    fill,
    integer,
    nanoseconds,
    prepared,
    text_from,
)
from tenon._ports import Feed, named_views, shapes_of, take_output
from tenon._reports import (
    Step,
    TunedStep,
    Verification,
    VerifiedOutput,
    VerifiedStep,
    step_from,
    tuned_step,
    verified_output,
    verified_step,
)

if TYPE_CHECKING:
    from tenon._model import Model

_NO_DEADLINE = 2**64 - 1
_BRIEF_SECONDS = 0.002
_TABLE, _TRACE = 0, 1


class Runner:
    """The memory and state for running a model. Threads that share one take turns.

    `threads` is capped by the context's. `time_steps` is needed for profiles.
    """

    def __init__(self, model: "Model", *, threads: int = 0, time_steps: bool = False) -> None:
        if not hasattr(model, "_output_names"):
            raise TypeError(f"a Runner needs a Model, not {type(model).__name__}")
        threads = integer("threads", threads, bits=31)
        options = _structs.RunnerOptions(threads=threads, time_steps=time_steps)
        self._as_parameter_ = Handle.made_by("runner", "tenon_runner_create", model, options)
        self._ports = model.inputs
        self._outputs = self._all_outputs = model._output_names
        self._lock = threading.RLock()
        self.set_canceller(None)

    def run(self, inputs: Mapping[str, Input]) -> dict[str, Any]:
        """Each output is an array of its own; a sequence is a list, and an absent one None."""
        feed = Feed(self._ports, inputs)
        arguments = (feed.views, len(feed.views), feed.values, len(feed.values))
        run = prepared("tenon_runner_run_values", self, *arguments)
        with self._lock:
            interruptible(self._current_flag, run)
            handle = self._as_parameter_
            return {name: take_output(handle, name) for name in dict.fromkeys(self._outputs)}

    def run_list(self, inputs: Mapping[str, Input]) -> list[Any]:
        """The same outputs, in the model's order."""
        with self._lock:
            return list(map(self.run(inputs).__getitem__, self._outputs))

    def bind(
        self, inputs: Mapping[str, Tensor], outputs: Mapping[str, Array] | None = None
    ) -> Callable[[], None]:
        """A run to repeat, which reads these inputs as they then are and writes these outputs."""
        targets = named_views({name: target_of(x) for name, x in (outputs or {}).items()})
        sources = Feed(self._ports, inputs).tensors()
        work = prepared("tenon_runner_run_into", self, *sources, targets, len(targets))

        is_brief = False

        def run() -> None:
            # Watching for Ctrl-C costs as much as a small model, and a brief run does not need it.
            nonlocal is_brief
            with self._lock:
                start = time.perf_counter()
                if not is_brief or work():
                    is_brief = False
                    interruptible(self._current_flag, work)
                is_brief = time.perf_counter() - start < _BRIEF_SECONDS and self._is_steady

        return run

    @functools.cached_property
    def _is_steady(self) -> bool:
        """A branch or a loop may take far longer on other values."""
        return all(step.algorithm != "runtime" for step in self.steps())

    def output(self, name: str) -> Array:
        """A copy of an output that the latest bound run had no array for."""
        with self._lock:
            return copy_of(fill(_structs.View(), "tenon_runner_output", self, name))

    def warm(self, shapes: Mapping[str, Sequence[int]] | None = None) -> None:
        """Reserves memory and starts threads, by a run on zeros of the largest shapes to come."""
        given = shapes_of(shapes or {})
        self._run("tenon_runner_warm", given, len(given))

    def trim(self) -> None:
        """Gives back the memory that runs have needed."""
        self._call("tenon_runner_trim")

    def set_canceller(self, canceller: Canceller | None) -> None:
        with self._lock:
            self._canceller, self._flag = canceller, Flag(canceller)
            call("tenon_runner_set_canceller", self, self._flag.handle)

    def set_deadline(self, seconds: float | None) -> None:
        """From that long after this call, runs fail until another deadline is set."""
        limit = _NO_DEADLINE if seconds is None else nanoseconds(seconds)
        self._call("tenon_runner_set_deadline", limit)

    def keep_state(self, capacity: int = 0, pairs: Mapping[str, str] | None = None) -> None:
        """Carries outputs to the next run's inputs, and leaves both out of runs from now on.

        `pairs` has the output for each input; by default they are found by the usual names.
        `capacity` is the most positions that a cache may grow to.
        """
        given = [_structs.StatePair(encode(a), encode(b)) for a, b in (pairs or {}).items()]
        options = _structs.StateOptions(
            pairs=array_of(_structs.StatePair, given),
            pair_count=len(given),
            capacity=integer("capacity", capacity),
        )
        with self._lock:
            call("tenon_runner_keep_state", self, options)
            carried = self.state_pairs().values()
            self._outputs = [name for name in self._all_outputs if name not in carried]

    def state_pairs(self) -> dict[str, str]:
        with self._lock:
            count = fill(_structs.StateInfo(), "tenon_runner_describe_state", self).pair_count
            function = "tenon_runner_state_pair"
            pairs = [fill(_structs.StatePair(), function, self, i) for i in range(count)]
            return {decode(pair.input): decode(pair.output) for pair in pairs}

    def state_length(self) -> int:
        """The positions in the caches that grow."""
        with self._lock:
            return int(fill(_structs.StateInfo(), "tenon_runner_describe_state", self).length)

    def reset_state(self) -> None:
        self._call("tenon_runner_reset_state")

    def truncate_state(self, length: int) -> None:
        self._call("tenon_runner_truncate_state", integer("length", length))

    def state(self, name: str) -> Array:
        """A copy of the state for that input."""
        with self._lock:
            return copy_of(fill(_structs.View(), "tenon_runner_get_state", self, name))

    def set_state(self, name: str, value: Tensor) -> None:
        self._call("tenon_runner_set_state", name, view_of(value))

    def steps(self) -> list[Step]:
        """Those of the latest run."""
        with self._lock:
            count = fill(_structs.RunnerInfo(), "tenon_runner_describe", self).step_count
            return [step_from("tenon_runner_step", self, index) for index in range(count)]

    def profile_steps(self) -> list[Step]:
        """Those inside subgraphs too, each with its own time."""
        with self._lock:
            count = fill(_structs.RunnerInfo(), "tenon_runner_describe", self).profile_step_count
            return [step_from("tenon_runner_profile_step", self, index) for index in range(count)]

    def profile(self) -> str:
        """The latest run's times as a table, slowest first."""
        with self._lock:
            return text_from("tenon_runner_profile", self, _TABLE)

    def trace(self) -> str:
        """The same as JSON in the Trace Event Format, which Perfetto opens."""
        with self._lock:
            return text_from("tenon_runner_profile", self, _TRACE)

    def dump(self, inputs: Mapping[str, Tensor], folder: FilePath) -> None:
        """Runs, and writes each step's tensors as .npy files to a new or empty folder."""
        self._run("tenon_runner_dump", *Feed(self._ports, inputs).tensors(), encode_path(folder))

    def verify(self, inputs: Mapping[str, Tensor]) -> Verification:
        """Runs, and compares each step and each output with the naive kernels."""
        steps: dict[int, VerifiedStep] = {}
        outputs: dict[bytes, VerifiedOutput] = {}

        def on_step(_: object, step: Any) -> int:
            steps[step.contents.index] = verified_step(step.contents)
            return 0

        def on_output(_: object, output: Any) -> None:
            outputs[output.contents.name] = verified_output(output.contents)

        report = _structs.VerifyReport()
        options = _structs.VerifyOptions(
            progress=_structs.ON_VERIFIED_STEP(on_step),
            on_output=_structs.ON_VERIFIED_OUTPUT(on_output),
        )
        self._run("tenon_runner_verify", *Feed(self._ports, inputs).tensors(), options, report)
        node = report.first_non_finite_node
        summary = (report.failed_count == 0, decode(report.failure), decode(node) if node else None)
        return Verification(*summary, list(steps.values()), list(outputs.values()))

    def tune(self, inputs: Mapping[str, Tensor]) -> list[TunedStep]:
        """Times each step's algorithms, and keeps the winners if the whole model gets faster."""
        steps: dict[int, TunedStep] = {}

        def on_step(_: object, step: Any) -> int:
            steps[step.contents.index] = tuned_step(step.contents)
            return 0

        options = _structs.TuneOptions(progress=_structs.ON_TUNED_STEP(on_step))
        self._run("tenon_runner_tune", *Feed(self._ports, inputs).tensors(), options)
        return list(steps.values())

    def _current_flag(self) -> Flag:
        if self._flag.was_interrupted:
            self.set_canceller(self._canceller)
        return self._flag

    def _call(self, function: str, *arguments: object) -> None:
        with self._lock:
            call(function, self, *arguments)

    def _run(self, function: str, *arguments: object) -> None:
        def work() -> int:
            with handler_deferred():
                return prepared(function, self, *arguments)()

        with self._lock:
            interruptible(self._current_flag, work)
