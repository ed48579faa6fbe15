"""Transforms, the parts of a mask, and shapes around points.

Points are rows of x and y, with whole numbers at the pixels' edges. A mask is (H, W).
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tenon._arrays import Array, Tensor
from tenon._context import Context
from tenon._errors import Status, TenonError
from tenon._images import as_batch, image_array, with_rank
from tenon._op import Op

Origin: TypeAlias = Literal["centres", "edges"]


def _shift(origin: Origin, sign: int) -> Array:
    if origin not in ("centres", "edges"):
        raise TenonError(Status.INVALID, f"origin must be centres or edges, not {origin!r}")
    by = sign * 0.5 if origin == "centres" else 0
    return np.array([[1, 0, by], [0, 1, by], [0, 0, 1]])


def _rows(values: ArrayLike, columns: int) -> Array:
    return with_rank(2, values) if np.size(values) else np.empty((0, columns), np.float32)


class Transform:
    """From a sample to its frame. A 2x3 or 3x3 matrix goes in and out only with its origin."""

    def __init__(self, matrix: ArrayLike, *, origin: Origin) -> None:
        given = np.asarray(matrix, np.float64)
        if given.shape not in ((2, 3), (3, 3)):
            raise TenonError(Status.INVALID, f"a matrix is 2x3 or 3x3, not {given.shape}")
        self._rows = len(given)
        self._edges = _shift(origin, 1) @ np.vstack([given, [0, 0, 1]])[:3] @ _shift(origin, -1)

    def matrix(self, origin: Origin) -> Array:
        return np.asarray((_shift(origin, -1) @ self._edges @ _shift(origin, 1))[: self._rows])

    def to_frame(self, points: ArrayLike) -> Array:
        moved = np.asarray(points) @ self._edges[:, :2].T + self._edges[:, 2]
        return np.asarray(moved[..., :2] / moved[..., 2:])

    @staticmethod
    def stack(transforms: Sequence["Transform"]) -> Array:
        """f32 (N, 2 or 3, 3), counted from the edges."""
        if not all(isinstance(each, Transform) for each in transforms):
            raise TenonError(Status.INVALID, "expected Transforms: a bare matrix lacks its origin")
        rows = max((each._rows for each in transforms), default=2)
        return np.array([each._edges[:rows] for each in transforms], np.float32).reshape(
            -1, rows, 3
        )


def fit_transform(
    sample: ArrayLike,
    frame: ArrayLike,
    kind: Literal["similarity", "affine", "perspective"],
    *,
    context: Context | None = None,
) -> Transform:
    """What takes the points of a sample closest to theirs in the frame, by least squares."""
    op = Op("FitTransform", {"kind": kind}, context)
    return Transform(op.run(_rows(sample, 2)[None], _rows(frame, 2)[None])[0][0], origin="edges")


def connected_components(
    mask: Tensor,
    values: Tensor | None = None,
    *,
    connectivity: Literal[4, 8] = 8,
    context: Context | None = None,
) -> tuple[Array, Array]:
    """Rows of x0, y0, x1, y1, area, centroid and the mean of any `values`; and labels from 1."""
    images = [None if each is None else as_batch(image_array(each)) for each in (mask, values)]
    op = Op("ConnectedComponents", {"connectivity": connectivity}, context)
    statistics, labels = op.run(*images, output_count=2)
    return statistics.copy(), labels[0, :, :, 0]


def find_contours(
    mask: Tensor,
    which: Literal["components", "outermost", "all"] = "components",
    *,
    simplify: bool = True,
    context: Context | None = None,
) -> list[Array]:
    op = Op("FindContours", {"which": which, "simplify": simplify}, context)
    points, lengths = op.run(as_batch(image_array(mask)), output_count=2)
    return np.split(points.copy(), lengths.cumsum())[:-1]


def convex_hull(points: ArrayLike, *, context: Context | None = None) -> Array:
    return Op("ConvexHull", {}, context).run(_rows(points, 2))[0]


def min_area_rect(points: ArrayLike, *, context: Context | None = None) -> Array:
    """The centre's x and y, the width, the height, and the clockwise angle in degrees."""
    return Op("MinAreaRect", {}, context).run(_rows(points, 2))[0].reshape(5)


def non_max_suppression(
    boxes: ArrayLike,
    scores: ArrayLike,
    overlap: float,
    classes: ArrayLike | None = None,
    *,
    context: Context | None = None,
) -> Array:
    """The indices that remain, the best first. With `classes`, only boxes of one class compete."""
    rows = _rows(boxes, 4)
    labels = None if classes is None else np.asarray(classes, np.int64)[None]
    limits = np.array(len(rows), np.int64), np.array(overlap, np.float32), None
    op = Op("NonMaxSuppression", {}, context)
    return op.run(rows[None], with_rank(3, scores), *limits, labels)[0][:, 2]
