"""The image operators as functions.

An image is (H, W), (H, W, C) or a batch of (N, H, W, C), and its result has the same rank. Sizes
are height, then width; points are x, then y. For a stream of frames, Op.bind plans only once.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tenon._arrays import Array, Tensor, array_over, view_of
from tenon._attributes import AttributeValue
from tenon._context import Context
from tenon._errors import Status, TenonError
from tenon._op import Op

Size: TypeAlias = tuple[int, int]
Numbers: TypeAlias = float | Sequence[float]
Interpolation: TypeAlias = Literal["nearest", "linear", "cubic"]
Filter: TypeAlias = Literal["nearest", "linear", "cubic", "area"]
Border: TypeAlias = Literal["replicate", "constant", "reflect", "reflect_101", "wrap"]
Pixels: TypeAlias = Literal["rgb", "bgr", "rgba", "bgra", "gray"]
Format: TypeAlias = Literal[Pixels, "nv12", "nv21", "i420", "yuyv"]
# One image, or a tuple of planes.
Frame: TypeAlias = Tensor | tuple[Tensor, ...]


def _array(image: Tensor) -> Array:
    view = view_of(image)
    if not 2 <= view.rank <= 4:
        raise TenonError(Status.INVALID, f"an image has 2 to 4 axes, not {view.rank}")
    return array_over(view, view)


def _batch(image: Array) -> Array:
    return image[None, :, :, None] if image.ndim == 2 else image[(None,) * (4 - image.ndim)]


def _with_rank(rank: int, values: ArrayLike) -> Array:
    array = np.asarray(values, np.float32)
    return array[(None,) * (rank - array.ndim)]


def _apply(
    name: str,
    attributes: Mapping[str, AttributeValue],
    context: Context | None,
    image: Tensor,
    *others: Array | None,
) -> Array:
    source = _array(image)
    (result,) = Op(name, attributes, context).run(_batch(source), *others)
    return result[0, :, :, 0] if source.ndim == 2 else result[0] if source.ndim == 3 else result


def _planes(frame: Frame) -> list[Array]:
    return list(map(_array, frame if isinstance(frame, tuple) else [frame]))


def resize(
    image: Tensor,
    size: Size,
    interpolation: Filter = "linear",
    *,
    antialias: bool = False,
    context: Context | None = None,
) -> Array:
    """As OpenCV does, or with `antialias` as Pillow does."""
    attributes: dict[str, AttributeValue] = {"axes": [1, 2], "mode": interpolation}
    if interpolation == "nearest" and antialias:
        attributes["nearest_mode"] = "round_prefer_ceil"
    elif interpolation == "nearest":
        attributes |= {"nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
    elif antialias and interpolation != "area":
        attributes |= {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}
        attributes["round_passes"] = "pillow"
    return _apply("Resize", attributes, context, image, None, None, np.array(size, np.int64))


def remap(
    image: Tensor,
    points: ArrayLike,
    interpolation: Interpolation = "linear",
    *,
    border: Border = "replicate",
    border_value: Numbers = 0,
    context: Context | None = None,
) -> Array:
    """`points` is (height, width, 2): where each output pixel reads the image."""
    attributes = {"interpolation": interpolation, "border": border, "border_value": border_value}
    return _apply("Remap", attributes, context, image, _with_rank(4, points))


def warp(
    image: Tensor,
    matrix: ArrayLike,
    size: Size,
    interpolation: Interpolation = "linear",
    *,
    invert: bool = False,
    border: Border = "replicate",
    border_value: Numbers = 0,
    context: Context | None = None,
) -> Array:
    """An affine 2x3 or perspective 3x3 matrix goes from output to source, unless `invert`."""
    matrices = _with_rank(3, matrix)
    name = "WarpPerspective" if matrices.shape[1] == 3 else "WarpAffine"
    attributes = {"interpolation": interpolation, "border": border, "border_value": border_value}
    return _apply(name, {**attributes, "size": size, "invert": invert}, context, image, matrices)


def undistort_map(
    camera_matrix: ArrayLike,
    coefficients: ArrayLike,
    size: Size,
    *,
    new_camera_matrix: ArrayLike | None = None,
    rotation: ArrayLike | None = None,
    model: Literal["pinhole", "fisheye"] = "pinhole",
    context: Context | None = None,
) -> Array:
    """The points, for remap and preprocess, that remove a lens's distortion."""
    given = (camera_matrix, np.ravel(coefficients), new_camera_matrix, rotation)
    inputs = [None if each is None else np.asarray(each, np.float64) for each in given]
    (points,) = Op("UndistortMap", {"size": size, "model": model}, context).run(*inputs)
    return points.reshape(points.shape[1:])


def convert_color(
    frame: Frame,
    source: Format,
    to: Pixels,
    *,
    yuv_matrix: Literal["bt601", "bt709"] = "bt601",
    yuv_range: Literal["limited", "full"] = "limited",
    context: Context | None = None,
) -> Array:
    """The result always has an axis of channels."""
    planes = _planes(frame)
    attributes = {"from": source, "to": to, "yuv_matrix": yuv_matrix, "yuv_range": yuv_range}
    (result,) = Op("ConvertColor", attributes, context).run(*map(_batch, planes))
    return result if planes[0].ndim == 4 else result.reshape(result.shape[1:])


def preprocess(
    frame: Frame,
    source: Format,
    size: Size,
    *,
    to: Literal["rgb", "bgr", "gray"] = "rgb",
    regions: ArrayLike | None = None,
    points: ArrayLike | None = None,
    fit: Literal["stretch", "letterbox", "crop"] = "stretch",
    crop_fraction: float = 1,
    interpolation: Filter = "linear",
    antialias: bool = False,
    pad_value: Numbers = 0,
    mean: Numbers = 0,
    scale: Numbers = 1,
    layout: Literal["nchw", "nhwc"] = "nchw",
    dtype: DTypeLike = np.float32,
    yuv_matrix: Literal["bt601", "bt709"] = "bt601",
    yuv_range: Literal["limited", "full"] = "limited",
    context: Context | None = None,
) -> tuple[Array, Array]:
    """A model's input batch, and the (N, 2, 3) matrices that take its points back to the frame.

    `regions` are rows of x0, y0, x1, y1 at the pixels' edges. `points` are as for remap.
    """
    attributes: dict[str, AttributeValue] = {
        "from": source,
        "to": to,
        "size": size,
        "fit": fit,
        "crop_fraction": crop_fraction,
        "interpolation": interpolation,
        "antialias": antialias,
        "pad_value": pad_value,
        "mean": mean,
        "scale": scale,
        "format": layout,
        "dtype": np.dtype(dtype),
        "yuv_matrix": yuv_matrix,
        "yuv_range": yuv_range,
    }
    inputs: list[Array | None] = list(map(_batch, _planes(frame)))
    inputs += [None] * (3 - len(inputs))
    if regions is not None and np.size(regions) == 0:
        regions = np.empty((0, 4))
    inputs.append(None if regions is None else _with_rank(2, regions))
    inputs.append(None if points is None else _with_rank(4, points))
    batch, transforms = Op("Preprocess", attributes, context).run(*inputs, output_count=2)
    return batch, transforms


def gaussian_blur(
    image: Tensor,
    sigma: Numbers = 0,
    *,
    kernel_shape: int | Size = 0,
    border: Border = "reflect_101",
    context: Context | None = None,
) -> Array:
    """Give `sigma`, `kernel_shape` or both. One that is 0 follows from the other."""
    attributes = {"sigma": sigma, "kernel_shape": kernel_shape, "border": border}
    return _apply("GaussianBlur", attributes, context, image)


def flip(
    image: Tensor,
    direction: Literal["horizontal", "vertical", "both"] = "horizontal",
    *,
    context: Context | None = None,
) -> Array:
    return _apply("Flip", {"direction": direction}, context, image)


def quarter_turn(image: Tensor, turns: int = 1, *, context: Context | None = None) -> Array:
    """Clockwise."""
    return _apply("QuarterTurn", {"turns": turns}, context, image)
