from collections.abc import Iterator

import numpy as np

from tests.tflite import litert
from tests.tflite.cases.case import (
    INT8,
    INT16,
    RELU,
    RELU6,
    RELU_N1_TO_1,
    UINT8,
    Case,
    Fed,
    Fixed,
    drawn,
    fed,
    integers,
    reals,
    single,
)
from tests.tflite.writer import Codes, options

IMAGE = (2, 3, 4, 5)
HALVES = Fed([-2.5, -1.5, -0.5, -0.0, 0.5, 1.5, 2.5, 7.0])
OTHER_INT8 = Codes("int8", 0.047, 11)
UNARY = "ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC NEG RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1"
COMPARISONS = "EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL"


def _unary() -> Iterator[Case]:
    for name in f"{UNARY} ROUND SIGN SIN SQUARE TANH".split():
        yield from single(name, [fed(*IMAGE)])
        yield from single(name, [HALVES])
    for name in ("LOG", "RSQRT", "SQRT"):
        yield from single(name, [Fed(reals(*IMAGE, low=0.1))])
    for name in ("ABS", "HARD_SWISH", "RELU", "RELU6", "RELU_N1_TO_1"):
        yield from single(name, [fed(256, kind=INT8)], results=OTHER_INT8)
    for kind, probability, signed in (
        (INT8, Codes("int8", 1 / 256, -128), Codes("int8", 1 / 128)),
        (UINT8, Codes("uint8", 1 / 256), Codes("uint8", 1 / 128, 128)),
    ):
        yield from single("LOGISTIC", [fed(256, kind=kind)], results=probability)
        yield from single("TANH", [fed(256, kind=kind)], results=signed)
    for given in (fed(*IMAGE), fed(*IMAGE, kind=INT8)):
        yield from single("LEAKY_RELU", [given], options("LeakyRelu", alpha=0.3))
        for approximate in (False, True):
            yield from single("GELU", [given], options("Gelu", approximate=approximate))
    yield from single("LOGICAL_NOT", [fed(9, kind="bool")])


def _binary() -> Iterator[Case]:
    for name in ("ADD", "SUB", "MUL", "DIV"):
        for activation in (0, RELU, RELU_N1_TO_1, RELU6):
            settings = options(name.title(), fusedActivationFunction=activation)
            yield from single(name, [fed(*IMAGE), fed(*IMAGE)], settings)
            yield from single(name, [fed(20, kind="int32"), integers(20, low=1)], settings)
            for kind in (INT8, UINT8) if name != "DIV" else ():
                yield from single(name, [fed(*IMAGE, kind=kind), fed(5, kind=kind)], settings)
    for other in (reals(), reals(5), reals(4, 1), fed(), fed(3, 1, 5), fed(2, 1, 1, 1, 5)):
        yield from single("SUB", [other, fed(*IMAGE)], options("Sub"))
    mixed = [fed(*IMAGE, kind=INT8), Fixed(drawn(INT8, 1, 1, 5), OTHER_INT8)]
    yield from single("ADD", mixed, options("Add"))
    yield from single("PRELU", mixed)
    yield from single("ADD", [fed(30, kind=INT16), fed(30, kind=INT16)], options("Add"))
    yield from single("PRELU", [fed(*IMAGE), reals(1, 1, 5)])
    yield from single("POW", [Fed(reals(*IMAGE, low=0.1)), fed(5)])
    yield from single("ADD_N", [fed(*IMAGE), fed(*IMAGE), fed(*IMAGE)])
    kinds: tuple[str | Codes, ...] = ("float32", "int32", INT8)
    for stored in kinds:
        for name in ("MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"):
            yield from single(name, [fed(*IMAGE, kind=stored), fed(4, 5, kind=stored)])
        for name in COMPARISONS.split():
            yield from single(name, [fed(*IMAGE, kind=stored), fed(5, kind=stored)], results="bool")
    for name in ("FLOOR_DIV", "FLOOR_MOD"):
        yield from single(name, [fed(30, 1, kind="int32"), Fed([-4, -1, 2, 3])])
        yield from single(name, [Fed(integers(30, 1, dtype="float32")), Fed([-4.0, -1.5, 2.0])])
    sides = np.array([-2, -0.0, 0.0, 0.7], np.float32)
    yield from single("ATAN2", [Fed(sides.repeat(4)), Fed(np.tile(sides, 4))])
    for name in ("LOGICAL_AND", "LOGICAL_OR"):
        yield from single(name, [fed(20, kind="bool"), fed(20, kind="bool")])
    yield from single("BITWISE_XOR", [fed(20, kind="int32"), fed(20, kind="int32")])
    yield from single("RIGHT_SHIFT", [Fed([-900, 900, -7, 7]), Fed([3, 3, 40, -1])])
    for condition in (fed(*IMAGE, kind="bool"), fed(2, kind="bool"), fed(kind="bool")):
        yield from single("SELECT", [condition, fed(*IMAGE), fed(*IMAGE)], results="float32")
    yield from single("SELECT_V2", [fed(5, kind="bool"), fed(*IMAGE), 0.5], results="float32")


def _conversions() -> Iterator[Case]:
    for source in ("float32", "int32", "int64", "bool"):
        for target in ("float32", "int32", "int64", "bool"):
            yield from single("CAST", [fed(*IMAGE, kind=source)], results=target)
    for kind in (INT8, UINT8, INT16):
        yield from single("QUANTIZE", [fed(*IMAGE)], results=kind)
        yield from single("DEQUANTIZE", [fed(*IMAGE, kind=kind)], results="float32")
    yield from single(
        "QUANTIZE", [fed(256, kind=INT8)], results=Codes("uint8", 0.031, 121), codes=0
    )
    yield from single(
        "QUANTIZE", [fed(255, kind=INT8)], results=OTHER_INT8, kernels=litert.REFERENCE
    )
    yield from single(
        "DEQUANTIZE",
        [Fed(drawn(INT8, 1, 3, 5), Codes("int8", [1, 2, 3], axis=1))],
        results="float32",
    )
    yield from single("DEQUANTIZE", [Fed(reals(7).astype(np.float16))], results="float32")


def cases() -> Iterator[Case]:
    yield from _unary()
    yield from _binary()
    yield from _conversions()
