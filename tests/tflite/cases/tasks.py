"""Detection, spectra, and those of MediaPipe's operators that LiteRT's XNNPACK delegate has."""

import itertools
import struct
from collections.abc import Iterator

import numpy as np
from flatbuffers import flexbuffers

from tests.tflite import litert
from tests.tflite.cases.case import UINT8, Case, Fed, Fixed, drawn, fed, label, reals, single
from tests.tflite.writer import Codes, File

BOXES = 40


def _suppression() -> Iterator[Case]:
    corners = reals(BOXES, 2, low=0, high=1)
    boxes = Fed(np.concatenate([corners, corners + reals(BOXES, 2, low=0.3, high=0.6)], axis=1))
    for most, least in ((5, 0.1), (30, 0.5), (4, 9.0)):
        operands = [boxes, Fed(reals(BOXES, low=0, high=1)), most, 0.3, least]
        yield from single("NON_MAX_SUPPRESSION_V4", operands, results=["int32"] * 2)
        yield from single(
            "NON_MAX_SUPPRESSION_V5", [*operands, 0.0], results=["int32", "float32", "int32"]
        )


def _post_processing() -> Iterator[Case]:
    anchors = np.concatenate(
        [reals(BOXES, 2, low=0, high=1), reals(BOXES, 2, low=0.3, high=0.6)], axis=1
    )
    settings = {"y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0, "num_classes": 3}
    settings |= {"nms_iou_threshold": 0.4, "max_detections": 6, "detections_per_class": 3}
    floats = [fed(1, BOXES, 4), Fed(reals(1, BOXES, 4, low=0, high=1)), anchors]
    probability = Codes("uint8", 1 / 256)
    codes = [
        fed(1, BOXES, 4, kind=UINT8),
        Fed(drawn(probability, 1, BOXES, 3) // 32 * 32, probability),
        Fixed((anchors * 255).astype(np.uint8), probability),
    ]
    for operands, (regular, per_box, least) in itertools.product(
        (floats, codes), ((False, 1, 0.875), (True, 1, 0.5), (True, 1, 0.99))
    ):
        chosen = {"use_regular_nms": regular, "max_classes_per_detection": per_box}
        packed = bytes(flexbuffers.Dumps(settings | chosen | {"nms_score_threshold": least}))
        yield from single("TFLite_Detection_PostProcess", operands, packed, ["float32"] * 4)
    several = {"max_classes_per_detection": 2, "nms_score_threshold": 0.1}
    yield from single(
        "TFLite_Detection_PostProcess",
        floats,
        bytes(flexbuffers.Dumps(settings | several)),
        ["float32"] * 4,
    )


def _spectra() -> Iterator[Case]:
    for shape, lengths in (((3, 1, 16), [1, 16]), ((2, 1, 10), [1, 16]), ((5, 9), [4, 8])):
        graph = File().main
        spectrum = graph.op(
            "RFFT2D", [graph.input("float32", shape), graph.constant(lengths)], kind="complex64"
        )
        flat = graph.op("RESHAPE", [spectrum, graph.constant([-1])], kind="complex64")
        graph.give(*(graph.op(name, [flat]) for name in ("REAL", "IMAG", "COMPLEX_ABS", "CAST")))
        yield Case(label("RFFT2D", shape, lengths), graph.file, [[reals(*shape)]])


def _mediapipe() -> Iterator[Case]:
    for padding, kernel, lengths in ((1, 2, (8, 6)), (1, 4, (8, 6)), (2, 3, (9, 7))):
        graph = File().main
        inputs = [graph.input("float32", (1, 4, 3, 5)), graph.constant(reals(2, kernel, kernel, 5))]
        inputs.append(graph.constant(reals(2)))
        window = struct.pack("5i", padding, 2, 2, 0, 0)
        graph.give(graph.op("Convolution2DTransposeBias", inputs, window, shape=(1, *lengths, 2)))
        name = label("Convolution2DTransposeBias", padding, kernel)
        yield Case(name, graph.file, [[reals(1, 4, 3, 5)]], kernels=litert.WITH_XNNPACK)
    graph = File().main
    window = struct.pack("10i", 2, 2, 2, 2, 2, *[0] * 5)
    pooled = [graph.tensor("float32", (1, 3, 2, 5)) for _ in range(2)]
    graph.add("MaxPoolingWithArgmax2D", [graph.input("float32", (1, 6, 4, 5))], pooled, window)
    graph.give(pooled[0], graph.op("MaxUnpooling2D", pooled, window, shape=(1, 6, 4, 5)))
    yield Case("MaxUnpooling2D", graph.file, [[reals(1, 6, 4, 5)]], kernels=litert.WITH_XNNPACK)


def cases() -> Iterator[Case]:
    for family in (_suppression, _post_processing, _spectra, _mediapipe):
        yield from family()
