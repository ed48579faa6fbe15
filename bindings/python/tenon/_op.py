import threading
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tenon import _structs
from tenon._arrays import Array, Tensor, array_over, listed, target_of, view_of
from tenon._attributes import AttributeValue, attributes_of
from tenon._context import Context, checked
from tenon._library import Handle, call, fail, integer, prepared
from tenon._reports import Step, step_from


class Op:
    """One operator of the catalog. Threads that share one take turns.

    `constants` are inputs that never change, by position, with None at every other one. They are
    packed once, and runs pass None in their places or end their inputs early.
    """

    def __init__(
        self,
        name: str,
        attributes: Mapping[str, AttributeValue] | None = None,
        context: Context | None = None,
        *,
        constants: Sequence[Tensor | None] = (),
    ) -> None:
        given, views = attributes_of(attributes or {}), listed(list(map(view_of, constants)))
        options = _structs.OpOptions(constants=views, constant_count=len(views))
        arguments = (checked(context), name, given, len(given), options)
        self._as_parameter_ = Handle.made_by("op", "tenon_op_create", *arguments)
        self._lock = threading.RLock()
        # A transparent border leaves what is there. Otherwise most of a large buffer may go unused.
        self._allocate = np.zeros if attributes and "border" in attributes else np.empty

    def run(self, *inputs: Tensor | None, output_count: int = 1) -> list[Array]:
        """None is an absent optional input."""
        sources = listed(list(map(view_of, inputs)))
        targets = (_structs.View * integer("output_count", output_count, bits=24))()
        operands = (self, sources, len(sources), targets, len(targets))
        with self._lock:
            call("tenon_op_output_shapes", *operands)
            buffers = [
                self._allocate(view.size + _structs.SPARE_BYTES, np.uint8) for view in targets
            ]
            for view, buffer in zip(targets, buffers, strict=True):
                view.data, view.size = buffer.ctypes.data, buffer.size
            call("tenon_op_run", *operands, None, 0)
        return list(map(array_over, targets, buffers))

    def bind(self, inputs: Sequence[Tensor | None], outputs: Sequence[Array]) -> Callable[[], None]:
        """A run to repeat, which reads these inputs as they then are and writes these outputs."""
        sources, targets = listed(list(map(view_of, inputs))), listed(list(map(target_of, outputs)))
        work = prepared("tenon_op_run", self, sources, len(sources), targets, len(targets), None, 0)

        def run() -> None:
            with self._lock:
                if status := work():
                    fail(status)

        return run

    def step(self) -> Step:
        """What the latest run chose."""
        with self._lock:
            return step_from("tenon_op_step", self)
