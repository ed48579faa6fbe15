"""Single operators on NumPy's own buffers, against NumPy."""

import numpy as np
import pytest

from tenon import Backend, Context, Op, Status, TenonError
from tenon._dtypes import NAMES, dtype_of

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("dtype", list(map(dtype_of, NAMES)), ids=str)
def test_every_dtype_crosses_with_negative_strides(dtype):
    source = RANDOM.integers(0, 2, (3, 4, 6)).astype(dtype)[::-1, :, 4::-2]
    (result,) = Op("Transpose", {"perm": [2, 0, 1]}).run(source)
    np.testing.assert_array_equal(result, source.transpose(2, 0, 1), strict=True)


@pytest.mark.parametrize("backend", [Backend.AUTO, Backend.NAIVE])
def test_constant_weights(backend):
    a, b = (RANDOM.integers(-4, 5, shape).astype(np.float32) for shape in [(32, 64), (48, 64)])
    op = Op("Gemm", {"transB": 1}, Context(backend=backend), constants=[None, b])
    np.testing.assert_array_equal(op.run(a)[0], a @ b.T)
    assert (op.step().algorithm == "naive") == (backend == Backend.NAIVE)


def test_float_and_string_attributes():
    x = np.float32([-2, 0, 2])
    np.testing.assert_array_equal(Op("LeakyRelu", {"alpha": 0.25}).run(x)[0], [-0.5, 0, 2])
    padded = Op("Pad", {"mode": "edge"}).run(x, np.int64([1, 2]))[0]
    np.testing.assert_array_equal(padded, np.pad(x, (1, 2), mode="edge"))


def test_shape_that_depends_on_the_data():
    x = RANDOM.integers(0, 2, (5, 7), dtype=np.int32)
    np.testing.assert_array_equal(Op("NonZero").run(x)[0], np.stack(np.nonzero(x)), strict=True)


def test_error_has_its_status_and_message():
    with pytest.raises(TenonError, match="slope") as error:
        Op("LeakyRelu", {"slope": 0.25})
    assert error.value.status == Status.INVALID
