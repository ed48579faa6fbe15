"""Resizing, sampling, and the operators of detectors."""

from typing import Any

import numpy as np

from tenon import Array
from tests.bench.operator_cases.case import (
    Agreement,
    Case,
    Operand,
    case,
    given,
    indices,
    literal,
    tensor,
)
from tests.onnx.microsoft import Graph

X, VOLUME = tensor(1, 64, 40, 40), tensor(1, 8, 16, 32, 32)


def _resizes() -> list[Case]:
    def resize(x: Operand, *scales: float, **attributes: Any) -> Case:
        return case("Resize", x, None, literal([1, 1, *scales], "f32"), **attributes)

    floor = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    picture, sound = tensor(1, 3, 480, 640), tensor(1, 64, 1000)
    return [
        resize(X, 2, 2, **floor),
        resize(X, 2, 2, mode="linear"),
        resize(X, 2, 2, mode="linear", coordinate_transformation_mode="align_corners"),
        resize(X, 2, 2, mode="cubic"),
        resize(tensor(1, 21, 32, 32), 8, 8, mode="linear"),
        resize(picture, 0.5, 0.5, mode="linear"),
        resize(picture, 0.25, 0.25, mode="linear", antialias=1),
        resize(tensor(1, 3, 480, 640, dtype="u8"), 0.5, 0.5, mode="linear").but(
            agreement=Agreement.CODES
        ),
        resize(tensor(1, 64, 40, 40, dtype="u8"), 2, 2, **floor),
        resize(tensor(1, 1, 128, 128, dtype="i32"), 4, 4, **floor),
        resize(tensor(1, 64, 40, 40, dtype="f16"), 2, 2, mode="linear"),
        resize(sound, 2, **floor),
        resize(sound, 4, mode="linear"),
        resize(tensor(1, 9, 100), 300, mode="linear"),
        resize(tensor(1, 9, 32000), 1 / 256, mode="linear"),
        resize(VOLUME, 2, 2, 2, **floor),
        resize(VOLUME, 2, 2, 2, mode="linear"),
        resize(VOLUME, 0.5, 0.5, 0.5, mode="linear"),
    ]


def _join(g: Graph, *planes: str) -> str:
    return g.op("Concat", *(g.op("Unsqueeze", each, np.array([-1])) for each in planes), axis=-1)


def _sampling() -> list[Case]:
    grid, plane = tensor(1, 40, 40, 2, within=(-1.1, 1.1)), tensor(1, 480, 640)
    image, where = tensor(1, 128, 128, 3), tensor(1, 128, 128, 2, within=(0, 127))
    camera = literal([[500, 0, 320], [0, 500, 240], [0, 0, 1]], "f64")
    alone = [
        case("UndistortMap", camera, literal([-0.2, 0.05, 0, 0], "f64"), size=[480, 640]),
        case("ToRawFrame", tensor(100, 2, within=(0, 128)), where, turns=1),
        case("RemapBackwardData", where, image, size=[128, 128]),
        case("RemapBackwardMap", image, where, image),
    ]
    return [
        *(case("GridSample", X, grid, mode=mode) for mode in ("linear", "nearest", "cubic")),
        case("GridSample", tensor(1, 3, 256, 256), tensor(1, 256, 256, 2), padding_mode="border"),
        case("GridSample", tensor(8, 32, 40, 40), tensor(8, 300, 4, 2)),
        *(
            case("GridSample", VOLUME, tensor(1, 16, 32, 32, 3), mode=mode)
            for mode in ("linear", "nearest")
        ),
        case("AffineGrid", tensor(1, 2, 3), given([1, 3, 256, 256])),
        case("AffineGrid", tensor(1, 3, 4), given([1, 1, 32, 32, 32]), align_corners=1),
        case("JoinMap", plane, plane).but(single_op=True, decomposition=_join),
        *(each.but(single_op=True, agreement=Agreement.NO_PEER) for each in alone),
    ]


def _boxes(*shape: int, extent: float, batch_column: bool = False) -> Operand:
    """Corners, of boxes that span a twentieth to a half of the extent."""

    def draw(random: np.random.Generator) -> Array:
        starts = random.uniform(0, extent / 2, (*shape, 2))
        ends = starts + random.uniform(extent / 20, extent / 2, starts.shape)
        columns = [np.zeros((*shape, 1))] * batch_column + [starts, ends]
        return np.concatenate(columns, -1, dtype=np.float32)

    return Operand(f"boxes[{','.join(map(str, shape))}]", draw)


def _detection() -> list[Case]:
    def suppress(boxes: int, classes: int, most: int, least_score: float) -> Case:
        limits = literal([most]), literal([0.5], "f32"), literal([least_score], "f32")
        scores = tensor(1, classes, boxes, within=(0, 1))
        return case("NonMaxSuppression", _boxes(1, boxes, extent=640), scores, *limits)

    def align(count: int, size: int, **attributes: Any) -> Case:
        regions = _boxes(count, extent=50), indices(1, count)
        sizes = {"output_height": size, "output_width": size}
        return case("RoiAlign", features, *regions, **sizes, **attributes)

    features = tensor(1, 128, 50, 50)
    return [
        suppress(1000, 1, 1000, 0),
        suppress(5000, 1, 300, 0),
        suppress(8400, 80, 100, 0.99),
        suppress(2000, 20, 200, 0.5),
        align(100, 7, sampling_ratio=2),
        align(20, 14, sampling_ratio=2),
        align(50, 7),
        align(3, 7, sampling_ratio=2),
        align(50, 7, sampling_ratio=2, mode="max"),
        case("MaxRoiPool", features, _boxes(50, extent=50, batch_column=True), pooled_shape=[7, 7]),
    ]


CASES = [*_resizes(), *_sampling(), *_detection()]
