"""Masks against OpenCV: thresholds, morphology, components and contours."""

import cv2
import numpy as np
import pytest

from tenon import Backend
from tests.peers import frames

pytestmark = pytest.mark.parametrize(
    "backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"]
)
COINS = np.ascontiguousarray(frames.photograph("coins.png")[..., 0])
NOISE = np.random.default_rng(0).random((61, 135))
MASKS = {
    "coins": COINS > 110,
    "page": frames.photograph("page.png")[..., 0] < 100,
    "rings": np.hypot(*np.ogrid[-40:41, -64:64]) % 9 < 4,
    **{f"noise {share}": share > NOISE for share in (0, 0.2, 0.45, 0.6, 0.9, 1)},
    "chequers": np.indices((9, 12)).sum(axis=0) % 2 == 0,
    "column": NOISE[:, :1] < 0.6,
}


def batch(image):
    return np.atleast_3d(image)[None]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("invert", [0, 1])
def test_threshold(backend, dtype, invert):
    for limit in (-1, 0, 100, 127.5, 255):
        settings = {"threshold": limit, "value": 200, "invert": invert}
        (ours,) = frames.run(backend, "Threshold", [batch(COINS.astype(dtype))], settings)
        _, theirs = cv2.threshold(COINS.astype(np.float32), limit, 200, invert)
        assert (ours.dtype, frames.difference(ours, theirs)) == (np.uint8, 0)


@pytest.mark.parametrize("element", ["rectangle", "ellipse", "cross"])
@pytest.mark.parametrize(
    "size", [(1, 1), (2, 2), (3, 3), (5, 4), (6, 9), (15, 15), (1, 7), (21, 2)]
)
def test_dilate_and_erode(backend, element, size):
    code = {"rectangle": cv2.MORPH_RECT, "ellipse": cv2.MORPH_ELLIPSE, "cross": cv2.MORPH_CROSS}
    kernel = cv2.getStructuringElement(code[element], size)
    settings = {"kernel_shape": size[::-1], "element": element}
    for image in (frames.photograph("coffee.png")[:20, :50], COINS[40:70, :140] * np.uint16(250)):
        for name, peer in (("Dilate", cv2.dilate), ("Erode", cv2.erode)):
            (ours,) = frames.run(backend, name, [batch(image)], settings)
            assert frames.difference(ours, peer(image, kernel)) == 0


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize("connectivity", [4, 8])
def test_connected_components(backend, name, connectivity):
    mask = MASKS[name].astype(np.uint8)
    values = np.random.default_rng(1).random(mask.shape, np.float32)
    inputs, settings = [batch(mask), batch(values)], {"connectivity": connectivity}
    table, labels = frames.run(backend, "ConnectedComponents", inputs, settings, 2)
    # This algorithm numbers them by rows, as we do.
    count, theirs, boxes, centroids = cv2.connectedComponentsWithStatsWithAlgorithm(
        mask, connectivity, cv2.CV_32S, cv2.CCL_SAUF
    )
    assert frames.difference(labels, theirs) == 0
    x, y, width, height, area = boxes[1:].T
    sums = np.bincount(theirs.ravel(), values.ravel(), count)[1:]
    expected = np.c_[x, y, x + width, y + height, area, centroids[1:] + 0.5, sums / area]
    np.testing.assert_allclose(table, expected, rtol=1e-12)


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize("simplify", [0, 1])
def test_find_contours(backend, name, simplify):
    mask = MASKS[name].astype(np.uint8)
    method = cv2.CHAIN_APPROX_SIMPLE if simplify else cv2.CHAIN_APPROX_NONE

    def ours(which):
        settings = {"which": which, "simplify": simplify}
        points, lengths, holes = frames.run(backend, "FindContours", [batch(mask)], settings, 3)
        contours = np.split(points - 0.5, lengths.cumsum())[:-1]
        return [(each.tolist(), hole) for each, hole in zip(contours, holes, strict=True)]

    def theirs(mode):
        contours, tree = cv2.findContours(mask, mode, method)
        return sorted((each[:, 0].tolist(), tree[0, i, 3] >= 0) for i, each in enumerate(contours))

    everything = ours("all")
    assert sorted(everything) == theirs(cv2.RETR_CCOMP)
    assert sorted(ours("outermost")) == theirs(cv2.RETR_EXTERNAL)
    assert ours("components") == [each for each in everything if not each[1]]
    _, labels = frames.run(backend, "ConnectedComponents", [batch(mask)], {}, 2)
    owners = [labels[0, int(y), int(x), 0] for ((x, y), *_), _ in ours("components")]
    assert owners == list(range(1, labels.max() + 1))
