"""Operators that only move elements: views, joins, gathers, scatters and selections."""

import numpy as np

from tests.bench.operator_cases.case import (
    Case,
    Operand,
    case,
    given,
    indices,
    literal,
    tensor,
    weights,
)

MAP = (1, 64, 56, 56)
X, HIDDEN, SQUARE = tensor(*MAP), tensor(1, 128, 768), tensor(512, 512)


def _distinct(limit: int, count: int) -> Operand:
    """Rows for ScatterND, whose result is not defined if one repeats."""
    return Operand(f"i64[{count},1]", lambda random: random.permutation(limit)[:count, None])


def _views() -> list[Case]:
    def part(x: Operand, *lists: list[int]) -> Case:
        return case("Slice", x, *map(literal, lists))

    return [
        *(case(op, X) for op in ("Identity", "Flatten", "Shape", "Size")),
        case("Relayout", X).but(single_op=True, decomposition=lambda g, x: g.op("Identity", x)),
        case("Reshape", HIDDEN, literal([1, 128, 12, 64])),
        *(case(op, X, literal([0])) for op in ("Squeeze", "Unsqueeze")),
        case("Transpose", SQUARE),
        case("Transpose", X, perm=[0, 2, 3, 1]),
        case("Transpose", tensor(1, 224, 224, 3), perm=[0, 3, 1, 2]),
        case("Transpose", tensor(1, 224, 224, 3, dtype="u8"), perm=[0, 3, 1, 2]),
        case("Transpose", tensor(1, 128, 12, 64), perm=[0, 2, 1, 3]),
        case("Transpose", tensor(1, 128, 12, 64), perm=[0, 2, 3, 1]),
        case("Transpose", tensor(1, 2, 58, 28, 28), perm=[0, 2, 1, 3, 4]),
        case("Transpose", tensor(1, 8, 7, 8, 7, 96), perm=[0, 1, 3, 2, 4, 5]),
        *(case("Transpose", tensor(512, 512, dtype=dtype)) for dtype in ("f16", "i64")),
        part(X, [16], [48], [1]),
        part(HIDDEN, [0], [384], [2]),
        part(X, [0, 0], [56, 56], [2, 3], [2, 2]),
        part(HIDDEN, [-1], [-769], [2], [-1]),
        case("Split", HIDDEN, axis=2, num_outputs=3).but(outputs=3),
        case("Split", X, literal([16, 48]), axis=1).but(outputs=2),
        case("Split", tensor(1, 8400, 4), axis=2, num_outputs=4).but(outputs=4),
        case("Expand", tensor(1, 1, 1, 128), literal([1, 12, 128, 128])),
        case("Expand", tensor(1, 64, 1, 1), literal(list(MAP))),
        case("Expand", tensor(1, 3, 1, 256, 64), literal([1, 3, 3, 256, 64])),
    ]


def _rearrangements() -> list[Case]:
    border = literal([0, 0, 2, 2, 0, 0, 2, 2])
    return [
        case("Concat", X, X, axis=1),
        case("Concat", HIDDEN, HIDDEN, axis=2),
        case("Concat", tensor(1, 12, 255, 64), tensor(1, 12, 1, 64), axis=2),
        case("Concat", *[tensor(1, 8400, 1)] * 4, axis=2),
        *(case("Pad", X, border, mode=mode) for mode in ("constant", "reflect", "edge", "wrap")),
        case("Pad", tensor(1, 1, 48000), literal([0, 0, 200, 0, 0, 200]), mode="reflect"),
        case("CenterCropPad", tensor(3, 256, 200), literal([224, 224]), axes=[1, 2]),
        case("Tile", tensor(1, 128, 64), literal([12, 1, 2])),
        case("Tile", tensor(1, 64, 1, 1), literal([1, 1, 56, 56])),
        case("Tile", tensor(300, 1, dtype="i64"), literal([1, 80])),
        case("Trilu", SQUARE, upper=0),
        case("Trilu", tensor(12, 128, 128), literal(1)),
        case("Trilu", tensor(512, 512, dtype="bool")),
        *(case("DepthToSpace", X, blocksize=2, mode=mode) for mode in ("DCR", "CRD")),
        case("DepthToSpace", tensor(1, 48, 64, 64), blocksize=4, mode="CRD"),
        case("SpaceToDepth", X, blocksize=2),
        case("SpaceToDepth", tensor(1, 3, 256, 256), blocksize=4),
        case("ReverseSequence", tensor(100, 8, 256), tensor(8, dtype="i64", within=(50, 101))),
        case("Col2Im", tensor(1, 144, 3136), literal([56, 56]), literal([3, 3]), pads=[1] * 4),
        case(
            "Col2Im", tensor(1, 400, 101), literal([1, 16400]), literal([1, 400]), strides=[1, 160]
        ),
    ]


def _gathers() -> list[Case]:
    return [
        case("Gather", weights(8000, 384), indices(8000, 1, 128)),
        case("Gather", weights(8000, 384, dtype="u8"), indices(8000, 1, 512)),
        case("Gather", X, indices(64, 32), axis=1),
        case("Gather", SQUARE, indices(512, 256), axis=1),
        case("Gather", tensor(1, 25200, 6), literal(4), axis=2),
        case("Gather", tensor(100000, dtype="i64"), indices(100000, 50000, dtype="i32")),
        *(case("GatherElements", SQUARE, indices(512, 512, 512), axis=axis) for axis in (0, 1)),
        case("GatherElements", tensor(1, 8400, 80), indices(8400, 1, 300, 80), axis=1),
        case("GatherND", tensor(64, 64, 128), indices(64, 1024, 2)),
        case("GatherND", SQUARE, indices(512, 50000, 2)),
        case("GatherND", tensor(8, 512, 256), indices(512, 8, 64, 1), batch_dims=1),
    ]


def _scatters() -> list[Case]:
    shuffled = Operand(
        "i64[512,128]", lambda random: np.argsort(random.random((512, 512)))[:, :128].copy()
    )
    cache = tensor(1, 12, 256, 64)
    return [
        case("ScatterElements", SQUARE, shuffled, tensor(512, 128), axis=1),
        case("ScatterElements", SQUARE, indices(512, 512, 512), SQUARE, reduction="add"),
        case("ScatterND", SQUARE, _distinct(512, 256), tensor(256, 512)),
        case("ScatterND", tensor(200000), _distinct(200000, 50000), tensor(50000)),
        case("ScatterND", SQUARE, indices(512, 1024, 1), tensor(1024, 512), reduction="add"),
        case("ScatterND", SQUARE, indices(512, 50000, 2), tensor(50000), reduction="max"),
        case("TensorScatter", cache, tensor(1, 12, 1, 64), given([100])),
        case("TensorScatter", cache, tensor(1, 12, 128, 64), given([0])),
    ]


def _selections() -> list[Case]:
    values = literal([0, 1], "f32")
    return [
        case("NonZero", tensor(512, 512, dtype="bool")),
        case("NonZero", tensor(100000, dtype="bool")),
        case("NonZero", indices(2, 1, 64, 32, 32)),
        case("Compress", SQUARE, tensor(512, dtype="bool"), axis=0),
        case("Compress", SQUARE, tensor(512, dtype="bool"), axis=1),
        case("Compress", tensor(100000), tensor(100000, dtype="bool")),
        case("OneHot", indices(1000, 256), literal(1000), values),
        case("OneHot", indices(21, 1, 128, 128), literal(21), values, axis=1),
    ]


CASES = [*_views(), *_rearrangements(), *_gathers(), *_scatters(), *_selections()]
