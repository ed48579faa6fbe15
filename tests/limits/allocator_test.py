"""Fails each call of the user's allocator in turn, in the load and the run of every small model."""

import copy
import ctypes
from ctypes import c_size_t, c_void_p

import numpy as np
import pytest

from tenon import Backend, Context, Model, Runner, Status, TenonError
from tests.onnx.small_models import small_models

ALLOCATE = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_size_t)
DEALLOCATE = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_size_t)


class FailingAllocator(ctypes.Structure):
    _fields_ = (("allocate", ALLOCATE), ("deallocate", DEALLOCATE), ("user_data", c_void_p))

    def __init__(self):
        super().__init__(ALLOCATE(self._allocate), DEALLOCATE(self._deallocate))
        self.blocks, self.calls, self.failing_call = {}, 0, None

    def _allocate(self, _, size, alignment):
        self.calls += 1
        if self.calls == self.failing_call:
            return None
        block = np.full(size + alignment, 0xCD, np.uint8)
        address = block.ctypes.data + -block.ctypes.data % alignment
        self.blocks[address, size] = block
        return address

    def _deallocate(self, _, address, size, __):
        del self.blocks[address, size]


class ContextWithAllocator(Context):
    def __init__(self, allocator, **options):
        self.allocator = allocator
        super().__init__(**options)

    def _create(self, options):
        options.allocator = ctypes.addressof(self.allocator)
        return super()._create(options)


def retried(action, refusals):
    """The handles that a failed call was given must still work."""
    try:
        return action()
    except TenonError as error:
        refusals.append(error.status)
    return action()


def load_and_run(path, inputs, context, refusals):
    model = retried(lambda: Model(path, context), refusals)
    runner = retried(lambda: Runner(model), refusals)
    feed = dict(zip(model.inputs, inputs, strict=True))
    # Outputs hold the allocator's memory for as long as they last.
    return copy.deepcopy(retried(lambda: runner.run_list(feed), refusals))


def same(ours, expected):
    if isinstance(expected, list):
        return all(same(*pair) for pair in zip(ours, expected, strict=True))
    if expected is None:
        return ours is None
    # Folding gives way to a kernel when memory is short, and the last bits may then differ.
    return np.allclose(np.float64(ours), np.float64(expected), 1e-4, 1e-5, equal_nan=True)


@pytest.mark.parametrize("backend", [Backend.AUTO, Backend.XNNPACK])
def test_each_failure_is_out_of_memory_and_leaves_nothing_behind(backend, tmp_path):
    allocator, path, refused = FailingAllocator(), tmp_path / "model.onnx", 0
    context = ContextWithAllocator(allocator, threads=2, backend=backend, reproducible=True)
    for small in small_models():
        path.write_bytes(small.model.SerializeToString())
        allocator.calls, allocator.failing_call = 0, None
        expected = load_and_run(path, small.inputs, context, [])
        for call in range(1, allocator.calls + 1):
            allocator.calls, allocator.failing_call, refusals = 0, call, []
            outputs = load_and_run(path, small.inputs, context, refusals)
            assert refusals in ([], [Status.OUT_OF_MEMORY]), (small.name, call)
            assert same(outputs, expected), (small.name, call)
            assert not allocator.blocks, (small.name, call)
            refused += len(refusals)
    assert refused > 3000
