"""Reductions and scans along each kind of axis, softmax, losses, and sorting."""

import numpy as np

from tests.bench.operator_cases.case import Case, case, indices, literal, tensor, weights

MAP = (1, 64, 56, 56)
X, ROWS, LOGITS = tensor(*MAP), tensor(8, 128, 256), tensor(1, 50257, within=(-9, 9))
NEAR_ONE = tensor(8, 128, 256, within=(0.9, 1.1))


def _reductions() -> list[Case]:
    common = ("ReduceSum", "ReduceMean", "ReduceMax")
    others = ("Min", "L1", "L2", "SumSquare", "Prod", "LogSum", "LogSumExp")
    return [
        *(case(op, ROWS, literal(axes)) for op in common for axes in ([-1], [1], [0], [0, 2])),
        *(case(op, NEAR_ONE) for op in common),
        *(case(f"Reduce{kind}", NEAR_ONE, literal([axis])) for kind in others for axis in (-1, 1)),
        case("ReduceMean", X, literal([2, 3])),
        case("ReduceSum", tensor(65536, 4), literal([-1])),
        case("ReduceMax", tensor(1, 8400, 80), literal([-1]), keepdims=0),
        *(
            case(op, tensor(8, 128, 256, dtype=dtype), literal([-1]))
            for op in ("ReduceSum", "ReduceMax")
            for dtype in ("f16", "f64", "i32", "i64")
        ),
        case("ReduceMax", tensor(8, 128, 256, dtype="u8"), literal([1])),
        *(case(op, ROWS, axis=axis) for op in ("ArgMax", "ArgMin") for axis in (-1, 1)),
        case("ArgMax", LOGITS, axis=-1),
        case("ArgMax", tensor(1, 21, 128, 128), axis=1),
        case("ArgMax", tensor(8, 128, 256, dtype="i32"), axis=-1, select_last_index=1),
        *(case(f"Global{kind}Pool", X) for kind in ("Average", "Max", "Lp")),
        case("GlobalAveragePool", tensor(1, 2048, 7, 7)),
    ]


def _scans() -> list[Case]:
    return [
        *(case("CumSum", ROWS, literal(axis)) for axis in (-1, 1, 0)),
        case("CumSum", ROWS, literal(1), exclusive=1, reverse=1),
        case("CumSum", tensor(8, 4096, dtype="i64"), literal(1)),
        case("CumSum", tensor(1, 24000, 9), literal(1)),
        *(case("CumProd", NEAR_ONE, literal(axis)) for axis in (-1, 1)),
        case("LogCumSumExp", ROWS, axis=-1).but(
            decomposition=lambda g, x: g.op("Log", g.op("CumSum", g.op("Exp", x), np.array(-1)))
        ),
    ]


def _softmax() -> list[Case]:
    scores, labels = tensor(256, 1000), indices(1000, 256)
    pixels, classes = tensor(1, 21, 128, 128), indices(21, 1, 128, 128)
    return [
        *(
            case(op, x, axis=axis)
            for op in ("Softmax", "LogSoftmax", "Hardmax")
            for x, axis in ((tensor(1, 12, 128, 128), -1), (pixels, 1))
        ),
        case("Softmax", LOGITS),
        case("Softmax", tensor(1, 8732, 4)),
        case("Softmax", tensor(1, 16, 4, 2100), axis=1),
        *(case("Softmax", tensor(12, 128, 128, dtype=dtype)) for dtype in ("f16", "f64")),
        *(
            case(op, *operands)
            for op in ("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
            for operands in ((scores, labels), (pixels, classes, weights(21, within=(0.5, 2))))
        ),
    ]


def _sorting() -> list[Case]:
    def top(k: int, *shape: int, dtype: str = "f32", **attributes: int) -> Case:
        x = tensor(*shape, dtype=dtype)
        return case("TopK", x, literal([k]), **attributes).but(outputs=2)

    return [
        top(5, 64, 1000),
        top(1, 128, 1000),
        top(50, 1, 50257),
        top(300, 1, 24000),
        top(2, 4096, 8),
        top(20, 256, 1024, largest=0),
        top(4096, 4, 4096),
        top(3, 1, 64, 56, 56, axis=1),
        top(10, 64, 1000, dtype="i64"),
        top(10, 64, 1000, dtype="f16"),
        case("Unique", indices(1000, 50000)).but(outputs=4),
        case("Unique", indices(1000, 50000), sorted=0).but(outputs=4),
        case("Unique", tensor(20000)),
        case("Unique", indices(8, 4000, 3), axis=0).but(outputs=4),
    ]


CASES = [*_reductions(), *_scans(), *_softmax(), *_sorting()]
