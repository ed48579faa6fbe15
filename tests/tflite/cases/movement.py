"""Reshaping, slicing, padding and indexing."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np

from tests.tflite.cases import case
from tests.tflite.cases.case import INT8, UINT8, Case, Fed, fed, integers, reals
from tests.tflite.writer import Codes, Type, options

SHAPE = (2, 3, 4, 5)
KINDS: tuple[Type, ...] = ("float32", INT8)
single = partial(case.single, codes=0)


def _shapes() -> Iterator[Case]:
    for kind in KINDS:
        x = fed(*SHAPE, kind=kind)
        yield from single("RESHAPE", [x, [6, -1]])
        yield from single("RESHAPE", [x, Fed([-1, 2, 10])])
        yield from single("RESHAPE", [x], options("Reshape", newShape=[120]))
        yield from single("TRANSPOSE", [x, [2, -1, 0, 1]])
        yield from single("EXPAND_DIMS", [x, -2])
        yield from single("TILE", [x, [1, 2, 1, 3]])
        yield from single("REVERSE_V2", [x, [1, 2]])
        yield from single("SHAPE", [x], options("Shape", outType=4), "int64")
        yield from single("RANK", [x], results="int32")
    yield from single("RESHAPE", [fed(1, 1), []])
    yield from single("RESHAPE", [fed(1)], options("Reshape", newShape=[0]))
    for axes in ([], [-2]):
        yield from single("SQUEEZE", [fed(1, 3, 1, 2)], options("Squeeze", squeezeDims=axes))
    yield from single("BROADCAST_TO", [fed(3, 1), Fed([2, 3, 4])])
    yield from single("BROADCAST_ARGS", [Fed([3, 1]), Fed([2, 1, 4])])
    yield from single("FILL", [Fed([2, 3]), fed()], results="float32")
    yield from single("ZEROS_LIKE", [fed(*SHAPE)])
    yield from single("RANGE", [Fed(9), -3, -4])
    yield from single("RANGE", [0.5, Fed(3.0), 0.75])


def _joins() -> Iterator[Case]:
    for kind, axis in itertools.product(KINDS, (1, -1)):
        parts = [fed(*SHAPE, kind=kind) for _ in range(2)]
        yield from single("CONCATENATION", parts, options("Concatenation", axis=axis))
        yield from single("PACK", parts, options("Pack", valuesCount=2, axis=axis))
        count = SHAPE[axis]
        yield from single(
            "UNPACK", parts[:1], options("Unpack", num=count, axis=axis), [kind] * count
        )
        yield from single(
            "SPLIT", [axis, parts[0]], options("Split", numSplits=count), [kind] * count
        )
        for lengths in ([1, count - 1, 0], [1, -1, 1], Fed([-1, 1, 1])):
            yield from single(
                "SPLIT_V", [parts[0], lengths, axis], options("SplitV", numSplits=3), [kind] * 3
            )
    parts = [fed(*SHAPE, kind=kind) for kind in (UINT8, Codes("uint8", 0.02, 100))]
    yield from single("CONCATENATION", parts, options("Concatenation", axis=2), codes=1)


def _slices() -> Iterator[Case]:
    x = fed(*SHAPE)
    yield from single("SLICE", [x, [1, 0, 2, 1], [1, -1, 2, -1]])
    yield from single("SLICE", [x, Fed([1, 0, 2, 1]), Fed([0, 2, -1, 3])])
    for begin, end, strides, masks in (
        ([0, 1, -3, 4], [9, -1, 4, 0], [1, 1, 2, -2], {}),
        ([1, 1], [0, 0], [1, -1], {"beginMask": 2, "endMask": 3}),
        ([-9, 9, 2], [9, -9, -9], [-1, -1, -1], {}),
        ([9, 9, 2], [-9, -9, -9], [-1, -2, -1], {}),
        ([-1, 0, 2], [0, 3, 3], [1, 1, 1], {"shrinkAxisMask": 5}),
        ([0, 0, -1], [1, 0, 0], [1, 1, 1], {"ellipsisMask": 2, "shrinkAxisMask": 4}),
        ([0, 1, 0, 1], [0, 2, 0, 4], [1, 1, 1, 2], {"newAxisMask": 1, "ellipsisMask": 4}),
        ([0, 0], [0, 0], [1, 1], {"ellipsisMask": 1, "newAxisMask": 2}),
        ([1, 1, 0, 2], [1, 2, 3, 2], [1, 1, 1, 1], {"offset": True}),
    ):
        settings = options("StridedSlice", **masks)
        yield from single("STRIDED_SLICE", [x, begin, end, strides], settings)
        if "offset" not in masks:  # LiteRT reads those bounds before they are fed.
            yield from single("STRIDED_SLICE", [x, Fed(begin), Fed(end), strides], settings)
    pads = [[0, 1], [2, 0], [1, 3], [0, 2]]
    for kind, given in itertools.product(KINDS, (pads, Fed(pads))):
        yield from single("PAD", [fed(*SHAPE, kind=kind), given])
        yield from single("PADV2", [fed(*SHAPE, kind=kind), given, fed(kind=kind)])
        yield from single("MIRROR_PAD", [fed(*SHAPE, kind=kind), given], options("MirrorPad"))
    yield from single("MIRROR_PAD", [x, pads], options("MirrorPad", mode=1))
    yield from single("PAD", [fed(3, 2), pads[1:3]])


def _indexing() -> Iterator[Case]:
    x = fed(*SHAPE)
    for axis, batch in ((0, 0), (-1, 0), (1, 1), (3, 1), (3, 2), (2, -1)):
        indices = Fed(integers(2, 3, 2, low=0, high=1))
        yield from single("GATHER", [x, indices], options("Gather", axis=axis, batchDims=batch))
    yield from single("GATHER_ND", [x, Fed([[1, 2], [0, 1]])])
    yield from single("EMBEDDING_LOOKUP", [Fed([2, 0, 2]), reals(3, 4)], results="float32")
    for scales in (0.1, [0.1, 0.2, 0.3]):
        table = case.Fixed(case.drawn(INT8, 3, 4), Codes("int8", scales))
        yield from single("EMBEDDING_LOOKUP", [Fed([2, 0, 2]), table], results="float32")
    yield from single("SCATTER_ND", [[[1], [3], [1]], fed(3, 2), [4, 2]])
    yield from single("SEGMENT_SUM", [fed(4, 2), Fed([0, 0, 1, 2])])
    settings = options("SparseToDense")
    yield from single("SPARSE_TO_DENSE", [[[0, 1], [2, 0]], [3, 2], fed(2), 0.5], settings)
    yield from single("SPARSE_TO_DENSE", [[0, 3], [5], fed(), 0.5], settings)
    for start in ([1, 2], [-1, 9]):
        yield from single("DYNAMIC_UPDATE_SLICE", [fed(4, 5), fed(2, 2), Fed(start)])
    for axis in (-1, 0, 1):
        indices = Fed([[0, 2, -1], [5, 1, 1]])
        yield from single(
            "ONE_HOT", [indices, 4, 2.0, -1.0], options("OneHot", axis=axis), "float32"
        )
    yield from single("WHERE", [fed(3, 4, kind="bool")], results="int64")
    settings = options("ReverseSequence", seqDim=3, batchDim=1)
    yield from single("REVERSE_SEQUENCE", [x, Fed([5, 0, 3])], settings)
    ties = Fed(integers(3, 9, low=0, high=3).astype(np.float32))
    yield from single("TOPK_V2", [ties, 4], results=["float32", "int32"])
    yield from single("UNIQUE", [fed(30, kind="int32")], options("Unique"), ["int32", "int32"])


def cases() -> Iterator[Case]:
    for family in (_shapes, _joins, _slices, _indexing):
        yield from family()
