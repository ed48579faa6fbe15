"""Images and points as the operators take them."""

import numpy as np
from numpy.typing import ArrayLike

from tenon._arrays import Array, Tensor, array_over, view_of
from tenon._errors import Status, TenonError


def image_array(image: Tensor) -> Array:
    view = view_of(image)
    if not 2 <= view.rank <= 4:
        raise TenonError(Status.INVALID, f"an image has 2 to 4 axes, not {view.rank}")
    return array_over(view, view)


def as_batch(image: Array) -> Array:
    return image[None, :, :, None] if image.ndim == 2 else image[(None,) * (4 - image.ndim)]


def with_rank(rank: int, values: ArrayLike) -> Array:
    array = np.asarray(values, np.float32)
    return array[(None,) * (rank - array.ndim)]
