"""Masks, contours and the geometry of points against OpenCV."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import cv2
import numpy as np

import tenon
from tenon import Array, geometry
from tests.bench import pairs
from tests.bench.images import FULL_HD, bound, checked, photograph
from tests.bench.pairs import Case, Pair
from tests.peers import frames

ELEMENTS = {"rectangle": cv2.MORPH_RECT, "ellipse": cv2.MORPH_ELLIPSE}


@cache
def mask(name: str) -> Array:
    """Twenty-four coins with ragged insides, or nine pages of print."""
    picture = frames.photograph(f"{name}.png")[..., 0]
    larger = cv2.resize(np.tile(picture, (3, 3)) if name == "page" else picture, FULL_HD)
    return np.asarray(larger < 100 if name == "page" else larger > 110, np.uint8)


def repeated(
    threads: int, name: str, inputs: list[Array | None], settings: frames.Settings, count: int = 1
) -> tuple[Callable[[], object], list[Array]]:
    """Results of any size come in new arrays on both sides."""
    cv2.setNumThreads(threads)
    run = partial(
        tenon.Op(name, settings, tenon.Context(threads=threads)).run, *inputs, output_count=count
    )
    return run, run()


def agreeing(ours: Callable[[], object], peer: Callable[[], object], a: float, b: float) -> Pair:
    if not np.isclose(a, b, rtol=1e-4):
        raise AssertionError(f"the answers differ: {a} and {b}")
    return Pair(ours, peer, "OpenCV")


def threshold(dtype: str, threads: int) -> Pair:
    image = photograph(1, FULL_HD, dtype)
    ours = bound(threads, "Threshold", [image[None]], {"threshold": 100})
    target = image.copy()
    return checked(ours, lambda: cv2.threshold(image, 100, 255, cv2.THRESH_BINARY, target)[1], 0)


def morphology(name: str, element: str, side: int, threads: int) -> Pair:
    image = photograph(1)
    ours = bound(threads, name, [image[None]], {"kernel_shape": side, "element": element})
    kernel = cv2.getStructuringElement(ELEMENTS[element], (side, side))
    return checked(ours, partial(getattr(cv2, name.lower()), image, kernel, image.copy()), 0)


def components(name: str, threads: int) -> Pair:
    ours, (table, _) = repeated(
        threads, "ConnectedComponents", [mask(name)[None, ..., None]], {}, 2
    )
    peer = partial(cv2.connectedComponentsWithStats, mask(name))
    return agreeing(ours, peer, len(table), peer()[0] - 1)


def contours(name: str, threads: int) -> Pair:
    ours, (points, _) = repeated(
        threads, "FindContours", [mask(name)[None, ..., None]], {"which": "all"}, 2
    )
    peer = partial(cv2.findContours, mask(name), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return agreeing(ours, peer, len(points), sum(map(len, peer()[0])))


def around_contours(name: str, threads: int) -> Pair:
    """All of the page's contours: one call of ours, and one of OpenCV's for each."""
    sets = geometry.find_contours(mask("page"))
    ours, (result,) = repeated(
        threads, name, [np.concatenate(sets), np.array(list(map(len, sets)))], {}
    )
    function = cv2.convexHull if name == "ConvexHull" else cv2.minAreaRect

    def peer() -> list[Any]:
        return [function(each) for each in sets]

    if name == "ConvexHull":
        return agreeing(ours, peer, len(result), len(np.concatenate(peer())))
    areas = [width * height for _, (width, height), _ in peer()]
    return agreeing(ours, peer, float(result[:, 2] @ result[:, 3]), sum(areas))


def homography(threads: int) -> Pair:
    random = np.random.default_rng(0)
    sample = random.uniform(0, 1000, (1, 68, 2)).astype(np.float32)
    frame = (sample * 1.5 + random.normal(40, 1, sample.shape)).astype(np.float32)
    cv2.setNumThreads(threads)
    op = tenon.Op("FitTransform", {"kind": "perspective"}, tenon.Context(threads=threads))
    outputs = op.run(sample, frame)
    return checked(
        (op.bind([sample, frame], outputs), outputs[0]),
        lambda: cv2.findHomography(sample, frame)[0],
        0.01,
    )


def suppression(threads: int) -> Pair:
    random = np.random.default_rng(0)
    boxes = np.c_[random.uniform(0, 500, (1000, 2)), random.uniform(30, 200, (1000, 2))]
    scores, classes = random.uniform(0.1, 1, 1000).astype(np.float32), random.integers(0, 8, 1000)
    corners = np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]].astype(np.float32)
    inputs = [
        corners[None],
        scores[None, None],
        np.array(1000),
        np.array(0.45, np.float32),
        None,
        classes[None],
    ]
    ours, (kept,) = repeated(threads, "NonMaxSuppression", inputs, {})
    peer = partial(cv2.dnn.NMSBoxesBatched, boxes, scores.tolist(), classes.tolist(), 0, 0.45)
    return agreeing(ours, peer, len(kept), len(peer()))


def cases() -> dict[str, Case]:
    table: dict[str, Case] = {
        "Threshold u8": partial(threshold, "uint8"),
        "Threshold f32": partial(threshold, "float32"),
    }
    for name, element, side in (
        ("Dilate", "rectangle", 3),
        ("Erode", "rectangle", 15),
        ("Dilate", "ellipse", 7),
    ):
        table[f"{name}, {side}x{side} {element}"] = partial(morphology, name, element, side)
    for name in ("coins", "page"):
        table[f"ConnectedComponents, {name}"] = partial(components, name)
        table[f"FindContours, {name}"] = partial(contours, name)
    for name in ("ConvexHull", "MinAreaRect"):
        table[f"{name} of each letter"] = partial(around_contours, name)
    table["FitTransform, perspective, 68 points"] = homography
    table["NonMaxSuppression, 1,000 boxes in 8 classes"] = suppression
    return table


if __name__ == "__main__":
    pairs.main("//tests/bench:masks", __doc__, cases(), rounds=3)
