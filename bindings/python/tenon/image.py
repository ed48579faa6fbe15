"""The image operators as functions.

An image is (H, W), (H, W, C) or a batch of (N, H, W, C), and its result has the same rank. Sizes
are height, then width; points are x, then y. For a stream of frames, Op.bind plans only once.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tenon._arrays import Array, Tensor
from tenon._attributes import AttributeValue
from tenon._context import Context
from tenon._images import as_batch, image_array, with_rank
from tenon._op import Op
from tenon.geometry import Transform

Size: TypeAlias = tuple[int, int]
Numbers: TypeAlias = float | Sequence[float]
Interpolation: TypeAlias = Literal["nearest", "linear", "cubic"]
Filter: TypeAlias = Literal["nearest", "linear", "cubic", "area", "lanczos3", "lanczos4"]
Border: TypeAlias = Literal["replicate", "constant", "reflect", "reflect_101", "wrap"]
Pixels: TypeAlias = Literal["rgb", "bgr", "rgba", "bgra", "gray"]
Format: TypeAlias = Literal[Pixels, "nv12", "nv21", "i420", "yuyv", "uyvy", "p010"]
YuvMatrix: TypeAlias = Literal["bt601", "bt709", "bt2020"]
YuvRange: TypeAlias = Literal["limited", "full"]
Element: TypeAlias = Literal["rectangle", "ellipse", "cross"]
# One image, or a tuple of planes.
Frame: TypeAlias = Tensor | tuple[Tensor, ...]


def _apply(
    name: str,
    attributes: Mapping[str, AttributeValue],
    context: Context | None,
    image: Tensor,
    *others: Array | None,
) -> Array:
    source = image_array(image)
    (result,) = Op(name, attributes, context).run(as_batch(source), *others)
    return result[0, :, :, 0] if source.ndim == 2 else result[0] if source.ndim == 3 else result


def _planes(frame: Frame) -> list[Array]:
    return list(map(image_array, frame if isinstance(frame, tuple) else [frame]))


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
    return _apply("Remap", attributes, context, image, with_rank(4, points))


def warp(
    image: Tensor,
    matrix: ArrayLike | Transform,
    size: Size,
    interpolation: Interpolation = "linear",
    *,
    invert: bool = False,
    border: Border = "replicate",
    border_value: Numbers = 0,
    context: Context | None = None,
) -> Array:
    """An affine 2x3 or perspective 3x3 matrix goes from output to source, unless `invert`.

    A bare matrix counts from the pixels' centres, as OpenCV's do.
    """
    matrices = with_rank(3, matrix.matrix("centres") if isinstance(matrix, Transform) else matrix)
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


def _convert(
    frame: Frame, attributes: Mapping[str, AttributeValue], count: int, context: Context | None
) -> list[Array]:
    planes = _planes(frame)
    op = Op("ConvertColor", attributes, context)
    results = op.run(*map(as_batch, planes), output_count=count)
    return [each if planes[0].ndim == 4 else each.reshape(each.shape[1:]) for each in results]


def convert_color(
    frame: Frame,
    source: Format,
    to: Pixels,
    *,
    yuv_matrix: YuvMatrix = "bt601",
    yuv_range: YuvRange = "limited",
    bits: int = 0,
    context: Context | None = None,
) -> Array:
    """The result is u8, and always has an axis of channels."""
    attributes = {"from": source, "to": to, "yuv_matrix": yuv_matrix, "yuv_range": yuv_range}
    return _convert(frame, {**attributes, "bits": bits}, 1, context)[0]


def convert_to_yuv(
    frame: Frame,
    source: Format,
    to: Literal["nv12", "nv21", "i420"],
    *,
    yuv_matrix: YuvMatrix = "bt601",
    yuv_range: YuvRange = "limited",
    bits: int = 0,
    context: Context | None = None,
) -> tuple[Array, ...]:
    """The planes, each with an axis of channels."""
    attributes = {"from": source, "to": to, "yuv_matrix": yuv_matrix, "yuv_range": yuv_range}
    return tuple(_convert(frame, {**attributes, "bits": bits}, 3 if to == "i420" else 2, context))


def preprocess(
    frame: Frame,
    source: Format,
    size: Size,
    *,
    to: Literal["rgb", "bgr", "gray"] = "rgb",
    regions: ArrayLike | None = None,
    transforms: Sequence[Transform] | None = None,
    points: ArrayLike | None = None,
    turns: int = 0,
    mirror: bool = False,
    fit: Literal["stretch", "letterbox", "crop"] = "stretch",
    crop_fraction: float = 1,
    interpolation: Filter = "linear",
    antialias: bool = False,
    pad_value: Numbers = 0,
    mean: Numbers = 0,
    scale: Numbers = 1,
    layout: Literal["nchw", "nhwc"] = "nchw",
    dtype: DTypeLike = np.float32,
    yuv_matrix: YuvMatrix = "bt601",
    yuv_range: YuvRange = "limited",
    bits: int = 0,
    context: Context | None = None,
) -> tuple[Array, list[Transform]]:
    """A model's input batch, and the way back from each sample to the upright frame.

    `regions` are rows of x0, y0, x1, y1 at the pixels' edges, and `transforms` place each sample or
    region in the frame. `points` are as for remap.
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
        "bits": bits,
        "turns": turns,
        "mirror": mirror,
        "origin": "edges",
    }
    inputs: list[Array | None] = list(map(as_batch, _planes(frame)))
    inputs += [None] * (3 - len(inputs))
    if regions is not None and np.size(regions) == 0:
        regions = np.empty((0, 4))
    inputs.append(None if regions is None else with_rank(2, regions))
    inputs.append(None if points is None else with_rank(4, points))
    if transforms is not None:
        inputs.append(Transform.stack(transforms))
    batch, back = Op("Preprocess", attributes, context).run(*inputs, output_count=2)
    return batch, [Transform(matrix, origin="edges") for matrix in back]


def to_raw_frame(
    positions: ArrayLike,
    frame_size: Size,
    *,
    points: ArrayLike | None = None,
    turns: int = 0,
    mirror: bool = False,
    context: Context | None = None,
) -> Array:
    """Takes (N, 2) positions of preprocess's upright frame back through its turn and its lens."""
    op = Op("ToRawFrame", {"size": frame_size, "turns": turns, "mirror": mirror}, context)
    return op.run(with_rank(2, positions), None if points is None else with_rank(4, points))[0]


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


def separable_filter(
    image: Tensor,
    x_weights: Sequence[float],
    y_weights: Sequence[float],
    *,
    border: Border = "reflect_101",
    dtype: DTypeLike | None = None,
    context: Context | None = None,
) -> Array:
    attributes: dict[str, AttributeValue] = {"x_weights": x_weights, "y_weights": y_weights}
    if dtype is not None:
        attributes["dtype"] = np.dtype(dtype)
    return _apply("SeparableFilter", {**attributes, "border": border}, context, image)


def threshold(
    image: Tensor,
    above: float,
    *,
    value: int = 255,
    invert: bool = False,
    context: Context | None = None,
) -> Array:
    """A u8 mask."""
    attributes = {"threshold": above, "value": value, "invert": invert}
    return _apply("Threshold", attributes, context, image)


def dilate(
    image: Tensor,
    kernel_shape: int | Size = 3,
    element: Element = "rectangle",
    *,
    context: Context | None = None,
) -> Array:
    return _apply("Dilate", {"kernel_shape": kernel_shape, "element": element}, context, image)


def erode(
    image: Tensor,
    kernel_shape: int | Size = 3,
    element: Element = "rectangle",
    *,
    context: Context | None = None,
) -> Array:
    return _apply("Erode", {"kernel_shape": kernel_shape, "element": element}, context, image)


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
