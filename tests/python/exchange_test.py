"""Tensors to and from NumPy through DLPack, and the C interface's permutation against NumPy's."""

import ctypes

import numpy as np
import pytest

from tenon import TenonError
from tenon._arrays import view_of
from tenon._library import call
from tenon._structs import View

CAPSULE = b"dltensor_versioned"
DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
capsule_of = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Exported:
    """A copy of a view, which NumPy takes over."""

    def __init__(self, view):
        tensor, self.managed = ctypes.c_void_p(), ctypes.c_void_p()
        call("tenon_tensor_from_view", None, view, ctypes.byref(tensor))
        call("tenon_tensor_into_dlpack", tensor, ctypes.byref(self.managed))

    def __dlpack__(self, **_):
        return capsule_of(self.managed, CAPSULE, None)


def there_and_back(array):
    capsule, view = array.__dlpack__(max_version=(1, 0)), View()
    call("tenon_view_from_dlpack", ctypes.c_void_p(pointer_in(capsule, CAPSULE)), view)
    assert array.size == 0 or view.data + view.offset == array.ctypes.data
    return np.from_dlpack(Exported(view))


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_strides_cross_both_ways(dtype):
    whole = np.arange(24).reshape(2, 3, 4).astype(dtype)
    for array in (whole, whole[::-1, 1:, ::-2].T, whole[:, :0], whole[1, 2, 3, ...]):
        np.testing.assert_array_equal(there_and_back(array), array, strict=True)


def test_what_tenon_cannot_hold_is_named():
    with pytest.raises(TenonError, match="type code 5 with 64 bits"):
        there_and_back(np.zeros(2, np.complex64))
    with pytest.raises(TenonError, match="rank 9"):
        there_and_back(np.zeros((1,) * 9))


def test_a_view_is_permuted():
    array = np.arange(24).reshape(2, 3, 4)
    view, axes = view_of(array), ctypes.c_int32 * 3
    with pytest.raises(TenonError, match=r"an order of 3 axes, got \[0, 0, 1\]"):
        call("tenon_view_permute", view, axes(0, 0, 1), view)
    call("tenon_view_permute", view, axes(2, 0, 1), view)
    np.testing.assert_array_equal(np.from_dlpack(Exported(view)), array.transpose(2, 0, 1))
