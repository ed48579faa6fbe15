import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from tenon import _structs
from tenon._arrays import Input
from tenon._cancel import Canceller, Flag, interruptible
from tenon._context import Context, FilePath, checked, encode_path
from tenon._library import Handle, call, decode, fill, nanoseconds, prepared, strings, text_from
from tenon._ports import ports_of, shapes_of
from tenon._runner import Runner


class Model:
    """A model from a file, or from its bytes. Any number of threads may run it.

    `shapes` replace those that inputs declare, with -1 for a free length. `overridable` names
    initializers that a run may feed, and `extra_outputs` inner tensors. Verifying and tuning need
    `keep_weights`. `last_logits` gives the output "logits" only its last position. `time_limit`
    is in seconds. `data_folder` holds the external data, in place of the model's own folder.
    """

    def __init__(
        self,
        source: FilePath | bytes,
        context: Context | None = None,
        *,
        shapes: Mapping[str, Sequence[int]] | None = None,
        passes: bool = True,
        keep_weights: bool = False,
        extra_outputs: Sequence[str] = (),
        overridable: Sequence[str] = (),
        last_logits: bool = False,
        assume_newest_opset: bool = False,
        data_folder: FilePath | None = None,
        canceller: Canceller | None = None,
        time_limit: float | None = None,
    ) -> None:
        options = _structs.ModelOptions(
            shapes=shapes_of(shapes) if shapes else None,
            shape_count=len(shapes or ()),
            disable_passes=not passes,
            keep_weights=keep_weights,
            extra_outputs=strings(extra_outputs) if extra_outputs else None,
            extra_output_count=len(extra_outputs),
            overridable_inputs=strings(overridable) if overridable else None,
            overridable_input_count=len(overridable),
            assume_newest_opset=assume_newest_opset,
            time_limit=0 if time_limit is None else max(1, nanoseconds(time_limit)),
            last_logits=last_logits,
            data_folder=None if data_folder is None else encode_path(data_folder),
        )
        self._as_parameter_ = _load(source, checked(context), options, canceller)
        info = fill(_structs.ModelInfo(), "tenon_model_describe", self)
        outputs = ports_of("tenon_model_output", self, info.output_count)
        self._output_names = [name for name, _ in outputs]  # A file may list one twice.
        self.inputs = dict(ports_of("tenon_model_input", self, info.input_count))
        self.outputs = dict(outputs)
        self.producer, self.description = decode(info.producer), decode(info.description)
        self.metadata = dict(map(self._entry, range(info.metadata_count)))
        self._idle: list[Runner] = []
        self._stream = Runner(self) if info.variable_count else None

    def _entry(self, index: int) -> tuple[str, str]:
        key, value = ctypes.c_char_p(), ctypes.c_char_p()
        call("tenon_model_metadata", self, index, ctypes.byref(key), ctypes.byref(value))
        return decode(key.value or b""), decode(value.value or b"")

    def run(self, inputs: Mapping[str, Input]) -> dict[str, Any]:
        """As Runner.run, on a Runner that no other thread is using.

        A model with variables has only one, so that each run goes on from the last.
        """
        if self._stream is not None:
            return self._stream.run(inputs)
        try:
            runner = self._idle.pop()
        except IndexError:
            runner = Runner(self)
        try:
            return runner.run(inputs)
        finally:
            self._idle.append(runner)

    def graphviz(self) -> str:
        """The graph after folding and fusion, in the DOT language."""
        return text_from("tenon_model_graphviz", self)


def _load(
    source: FilePath | bytes,
    context: Context | None,
    options: _structs.ModelOptions,
    canceller: Canceller | None,
) -> Handle:
    def new_flag() -> Flag:
        flag = Flag(canceller)
        options.canceller = flag.handle.value
        return flag

    handle = Handle("model")
    rest = (options, ctypes.byref(handle))
    if isinstance(source, bytes):
        load = prepared("tenon_model_from_bytes", context, source, len(source), *rest)
    else:
        load = prepared("tenon_model_load", context, encode_path(source), *rest)
    interruptible(new_flag, load)
    return handle
