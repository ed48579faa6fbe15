"""Resize against Pillow, OpenCV and ONNX Runtime: the settings table in docs/images.md."""

import itertools

import cv2
import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

import tenon
from tenon import Backend
from tests.peers import frames

pytestmark = pytest.mark.parametrize(
    "backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"]
)
PHOTOGRAPHS = [
    frames.photograph("chelsea.png"),
    frames.photograph("coffee.png"),
    frames.photograph("camera.png")[..., :1].copy(),
]
SHRUNK = [(224, 224), (300, 200), (256, 256), (61, 97)]
SIZES = [*SHRUNK, (777, 601), (700, 120)]


@pytest.mark.parametrize("name", ["BILINEAR", "BICUBIC"])
def test_pillow(backend, name):
    for image, size in itertools.product(PHOTOGRAPHS, SIZES):
        theirs = np.asarray(Image.fromarray(image.squeeze()).resize(size, Image.Resampling[name]))
        ours = frames.resize(backend, image, size, frames.PILLOW[name])
        assert frames.difference(ours, theirs) <= 1, size
        assert np.mean(ours != theirs.reshape(ours.shape)) < 0.05, size


@pytest.mark.parametrize("order", ["columns_first", "pillow"])
def test_order_of_passes(backend, order):
    """Pillow 13 takes this size's rows first. Two calls do what its earlier versions did."""
    image, bicubic = Image.fromarray(PHOTOGRAPHS[0]), Image.Resampling.BICUBIC
    between = (440, image.height) if order == "columns_first" else (image.width, 200)
    theirs = np.asarray(image.resize(between, bicubic).resize((440, 200), bicubic))
    settings = {**frames.SMOOTH_CUBIC, "round_passes": order}
    assert np.mean(frames.resize(backend, PHOTOGRAPHS[0], (440, 200), settings) != theirs) < 0.01


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_halving_is_exact(backend, channels):
    image = np.random.default_rng(0).integers(0, 256, (6, 202, channels), np.uint8)
    sums = image.reshape(3, 2, 101, 2, channels).sum(axis=(1, 3))
    ours = frames.resize(backend, image, (101, 3), {"mode": "linear"})
    np.testing.assert_array_equal(ours, (sums + 2) // 4)


def test_pillow_needs_rounded_passes(backend):
    image = frames.photograph("camera.png")[..., :1].copy()
    theirs = np.asarray(Image.fromarray(image[..., 0]).resize((777, 601), Image.Resampling.BICUBIC))
    ours = frames.resize(backend, image, (777, 601), frames.SMOOTH_CUBIC)
    assert frames.difference(ours, theirs) > 1


@pytest.mark.parametrize("name", ["INTER_LINEAR", "INTER_CUBIC", "INTER_AREA"])
@pytest.mark.parametrize(("dtype", "limit"), [(np.uint8, 1), (np.float32, 0.02)])
def test_opencv(backend, name, dtype, limit):
    # OpenCV's positions are f32. Its area mode is another filter once only one axis shrinks.
    for photograph, size in itertools.product(PHOTOGRAPHS, SIZES[:-1] if "AREA" in name else SIZES):
        image = photograph.astype(dtype)
        theirs = cv2.resize(image, size, interpolation=getattr(cv2, name))
        ours = frames.resize(backend, image, size, frames.OPENCV[name])
        assert frames.difference(ours, theirs) <= limit, size


@pytest.mark.parametrize("peer", ["Pillow", "OpenCV"])
def test_nearest(backend, peer):
    """The peers' positions are rounded, so one that is exactly on an edge may fall either side."""
    centre = peer == "Pillow"
    for image, size in itertools.product(PHOTOGRAPHS, [(224, 224), (61, 97), (777, 601)]):
        if centre:
            theirs = np.asarray(
                Image.fromarray(image.squeeze()).resize(size, Image.Resampling.NEAREST)
            )
            ours = frames.resize(backend, image, size, frames.PILLOW["NEAREST"])
        else:
            theirs = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)
            ours = frames.resize(backend, image, size, frames.OPENCV["INTER_NEAREST"])
        rows, columns = (
            (2 * np.arange(length) + centre) * source % (2 * length) != 0
            for length, source in zip(ours.shape[:2], image.shape[:2], strict=True)
        )
        off_edges = np.ix_(rows, columns)
        assert ours[off_edges].size > ours.size / 2
        np.testing.assert_array_equal(ours[off_edges], theirs.reshape(ours.shape)[off_edges])


def test_nearest_at_exact_ties(backend):
    x = np.arange(4, dtype=np.float32).reshape(1, 4)
    inputs = [x, None, np.array([1, 2], np.float32)]
    (y,) = frames.run(backend, "Resize", inputs, {"nearest_mode": "floor"})
    assert y.tolist() == [[0, 0, 0, 1, 1, 2, 2, 3]]


def test_scales_mean_their_decimals(backend):
    x = np.arange(10, dtype=np.float32).reshape(1, 10)
    for scale, expected in ((0.7, [0, 1, 2, 4, 5, 7, 8]), (0.6, [0, 1, 3, 5, 6, 8])):
        inputs = [x, None, np.array([1, scale], np.float32)]
        assert frames.run(backend, "Resize", inputs, frames.NEAREST_CORNER)[0].tolist() == [
            expected
        ]


OLD_NODES = [
    ("Upsample", 7, [1, 1, 2, 3], {}),
    ("Upsample", 9, [1, 1, 2, 1.5], {}),
    ("Resize", 10, [1, 1, 2.5, 2], {}),
    ("Resize", 10, [1, 1, 0.6, 0.6], {}),
    ("Resize", 11, [1, 1, 2, 2], {"coordinate_transformation_mode": "tf_half_pixel_for_nn"}),
    ("Resize", 11, [1, 1, 2, 2], {"coordinate_transformation_mode": "align_corners"}),
]


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("node", OLD_NODES, ids=str)
def test_older_opsets(backend, mode, node, tmp_path):
    op, opset, scales, attributes = node
    inputs = {7: ["x"], 11: ["x", "roi", "scales"]}.get(opset, ["x", "scales"])
    if opset == 7:
        attributes = {"scales": [float(scale) for scale in scales]}
    graph = helper.make_graph(
        [helper.make_node(op, inputs, ["y"], mode=mode, **attributes)],
        "old",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 2, 10, 8])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [
            numpy_helper.from_array(np.array(values, np.float32), name)
            for name, values in (("roi", []), ("scales", scales))
            if name in inputs
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=6)
    path = tmp_path / "old.onnx"
    path.write_bytes(model.SerializeToString())
    feed = {"x": np.random.default_rng(0).normal(size=(1, 2, 10, 8)).astype(np.float32)}
    (ours,) = tenon.Runner(tenon.Model(path, tenon.Context(backend=backend))).run_list(feed)
    (theirs,) = onnxruntime.InferenceSession(path).run(None, feed)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
