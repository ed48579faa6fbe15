"""Products, pools, resizing and reductions."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from tests.tflite import litert
from tests.tflite.cases.case import (
    INT8,
    INT16,
    RELU,
    RELU6,
    RELU_N1_TO_1,
    SAME,
    UINT8,
    VALID,
    Case,
    Fed,
    Fixed,
    drawn,
    fed,
    integers,
    reals,
    single,
)
from tests.tflite.writer import Codes, Type, options

KINDS: tuple[Type, ...] = ("float32", INT8, UINT8)


def _weights(kind: Type, shape: Sequence[int], axis: int = 0) -> list[object]:
    """With a bias. Signed codes have a scale for each channel."""
    channels = shape[axis]
    if not isinstance(kind, Codes):
        return [reals(*shape) / 4, reals(channels)]
    scales = reals(channels if kind.dtype != "uint8" else 1, low=1e-3, high=3e-3)
    coding = Codes("uint8", scales.tolist(), 131) if kind.dtype == "uint8" else None
    codes = drawn(coding, *shape) if coding else integers(*shape, low=-127, high=127, dtype="int8")
    bias = integers(channels, low=-999, high=999, dtype="int64" if kind is INT16 else "int32")
    return [
        Fixed(codes, coding or Codes("int8", scales.tolist(), axis=axis)),
        Fixed(bias, Codes(bias.dtype.name, (scales * kind.scale).tolist())),
    ]


def _convolutions() -> Iterator[Case]:
    windows = ((1, 1, 1, 0), (2, 3, 1, RELU6), (1, 1, 2, RELU), (2, 2, 1, RELU_N1_TO_1))
    for kind, padding, (down, across, dilation, activation) in itertools.product(
        KINDS, (SAME, VALID), windows
    ):
        window = {"padding": padding, "strideH": down, "strideW": across}
        window |= {"dilationHFactor": dilation, "fusedActivationFunction": activation}
        image = fed(2, 8, 9, 4, kind=kind)
        yield from single(
            "CONV_2D", [image, *_weights(kind, (5, 3, 2, 4))], options("Conv2D", **window)
        )
        settings = options("DepthwiseConv2D", depthMultiplier=down, **window)
        yield from single(
            "DEPTHWISE_CONV_2D", [image, *_weights(kind, (1, 3, 2, 4 * down), 3)], settings
        )
    plain = options("Conv2D", strideH=1, strideW=1)
    yield from single("CONV_2D", [fed(1, 5, 5, 6), *_weights("float32", (4, 3, 3, 3))], plain)
    yield from single("CONV_2D", [fed(1, 5, 5, 3), fed(4, 3, 3, 3), fed(4)], plain)
    yield from single(
        "CONV_2D", [fed(1, 5, 5, 3, kind=INT16), *_weights(INT16, (4, 3, 3, 3))], plain
    )
    for padding in (SAME, VALID):
        settings = options(
            "Conv3D", padding=padding, strideD=2, strideH=1, strideW=3, dilationHFactor=2
        )
        yield from single("CONV_3D", [fed(1, 4, 7, 6, 2), reals(2, 3, 1, 2, 4), reals(4)], settings)


def _transposed_convolutions() -> Iterator[Case]:
    for kind, (padding, kernel, stride, length) in itertools.product(
        KINDS[:2],
        (
            (SAME, 3, 2, 8),
            (SAME, 3, 2, 7),
            (SAME, 4, 2, 8),
            (SAME, 1, 2, 8),
            (VALID, 3, 2, 9),
            (VALID, 2, 3, 12),
        ),
    ):
        weights, bias = _weights(kind, (3, kernel, 2, 5))
        image, shape = fed(2, 4, 3, 5, kind=kind), [2, length, 3 + padding, 3]
        settings = options("TransposeConv", padding=padding, strideH=stride, strideW=1)
        settings.fusedActivationFunction = RELU * (length == 7)
        for given in (shape, Fed(shape)):
            yield from single("TRANSPOSE_CONV", [given, weights, image, bias], settings, kind)


def _products() -> Iterator[Case]:
    for kind, (shape, keeps) in itertools.product(
        KINDS,
        (((3, 6), False), ((2, 2, 3), False), ((2, 3, 6), False), ((2, 3, 6), True), ((6,), True)),
    ):
        settings = options(
            "FullyConnected", keepNumDims=keeps, fusedActivationFunction=RELU6 * keeps
        )
        yield from single(
            "FULLY_CONNECTED", [fed(*shape, kind=kind), *_weights(kind, (4, 6))], settings
        )
    yield from single("FULLY_CONNECTED", [fed(3, 6), fed(4, 6), None], options("FullyConnected"))
    for left, right in itertools.product((False, True), repeat=2):
        settings = options("BatchMatMul", adjX=left, adjY=right)
        yield from single("BATCH_MATMUL", [fed(2, 1, 4, 4), fed(3, 4, 4)], settings)
        yield from single("BATCH_MATMUL", [fed(2, 4, 4), reals(4, 4)], settings)
        operands = [fed(2, 4, 4, kind=INT8), fed(2, 4, 4, kind=INT8)]
        yield from single("BATCH_MATMUL", operands, settings, Codes("int8", 0.2, 3))


def _images() -> Iterator[Case]:
    for padding, (side, stride, activation) in itertools.product(
        (SAME, VALID), ((2, 2, 0), (3, 1, RELU_N1_TO_1))
    ):
        settings = options(
            "Pool2D", padding=padding, strideH=stride, strideW=2, filterHeight=side, filterWidth=2
        )
        settings.fusedActivationFunction = activation
        yield from single("L2_POOL_2D", [fed(2, 7, 5, 3)], settings)
        for name, kind in itertools.product(("MAX_POOL_2D", "AVERAGE_POOL_2D"), KINDS):
            yield from single(name, [fed(2, 7, 5, 3, kind=kind)], settings, codes=0)
    # At 14 to 46 and at 26 to 22, a product in f32 falls just short of a whole number.
    sizes = ([46, 22], [28, 52], [1, 7])
    for size, (corners, centres) in itertools.product(sizes, ((0, 0), (1, 0), (0, 1))):
        modes = {"alignCorners": corners, "halfPixelCenters": centres}
        for kind in KINDS[:2]:
            image = fed(1, 14, 26, 2, kind=kind)
            # Without its delegate, LiteRT steps through codes with only 10 bits of the ratio.
            linear = options("ResizeBilinear", **modes)
            yield from single(
                "RESIZE_BILINEAR",
                [image, size],
                linear,
                shape=(1, *size, 2),
                kernels=litert.WITH_XNNPACK,
            )
            nearest = options("ResizeNearestNeighbor", **modes)
            yield from single(
                "RESIZE_NEAREST_NEIGHBOR",
                [image, Fed(size)],
                nearest,
                codes=0,
                kernels=litert.REFERENCE,
            )
    settings = options("LocalResponseNormalization", radius=2, bias=1.5, alpha=0.1, beta=0.75)
    yield from single("LOCAL_RESPONSE_NORMALIZATION", [fed(1, 2, 3, 8)], settings)
    for kind in KINDS[:2]:
        image = fed(6, 4, 6, 8, kind=kind)
        yield from single("DEPTH_TO_SPACE", [image], options("DepthToSpace", blockSize=2), codes=0)
        yield from single("SPACE_TO_DEPTH", [image], options("SpaceToDepth", blockSize=2), codes=0)
        for name in ("SPACE_TO_BATCH_ND", "BATCH_TO_SPACE_ND"):
            yield from single(name, [image, [2, 3], [[1, 1], [0, 3]]], codes=0)
            yield from single(name, [fed(4, 5, 3, kind=kind), [2], Fed([[1, 2]])], codes=0)


def _reductions() -> Iterator[Case]:
    shape = (2, 3, 4, 5)
    for axes, keeps in itertools.product(([1, 2], [-1], [0, 2, -2], [], 1), (False, True)):
        settings = options("Reducer", keepDims=keeps)
        for name in ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"):
            yield from single(name, [fed(*shape), axes], settings)
        for name in ("REDUCE_ALL", "REDUCE_ANY"):
            yield from single(name, [fed(2, 3, 2, 2, kind="bool"), axes], settings)
        yield from single("MEAN", [fed(*shape, kind=INT8), axes], settings)
    yield from single("MEAN", [fed(*shape, kind="int32"), [1]], options("Reducer"))
    yield from single("SUM", [fed(*shape), Fed([3, 1])], options("Reducer"))
    yield from single("SUM", [fed(*shape, kind=INT8), [1]], options("Reducer"), Codes("int8", 0.1))
    for name, dtype in itertools.product(("ARG_MAX", "ARG_MIN"), ("int32", "int64")):
        settings = options(name.title().replace("_", ""), outputType=2 if dtype == "int32" else 4)
        yield from single(
            name, [Fed(integers(*shape, low=0, high=2, dtype="float32")), -2], settings, dtype
        )
    for exclusive, reverse in itertools.product((False, True), repeat=2):
        yield from single(
            "CUMSUM", [fed(*shape), 1], options("Cumsum", exclusive=exclusive, reverse=reverse)
        )
    for beta in (1, 0.4):
        settings = options("Softmax", beta=beta)
        yield from single("SOFTMAX", [fed(*shape)], settings)
        yield from single(
            "SOFTMAX", [fed(*shape, kind=INT8)], settings, Codes("int8", 1 / 256, -128)
        )
    yield from single("LOG_SOFTMAX", [fed(*shape)])
    rows = np.concatenate([reals(3, 5), np.zeros((1, 5), np.float32)])
    yield from single("L2_NORMALIZATION", [Fed(rows)], options("L2Norm"))
    yield from single(
        "L2_NORMALIZATION", [fed(*shape, kind=INT8)], options("L2Norm"), Codes("int8", 1 / 128)
    )


def cases() -> Iterator[Case]:
    for family in (_convolutions, _transposed_convolutions, _products, _images, _reductions):
        yield from family()
