"""Functions of each element, arithmetic with broadcasting, comparisons, logic and casts."""

import numpy as np
from onnx import TensorProto

from tenon import Array
from tests.bench.operator_cases.case import Case, case, literal, tensor, weights
from tests.onnx.microsoft import Graph

MAP, TOKENS = (1, 64, 56, 56), (1, 128, 768)
X, HIDDEN = tensor(*MAP, within=(-3, 3)), tensor(*TOKENS, within=(-3, 3))
POSITIVE = tensor(*MAP, within=(0.1, 4))
MASK = tensor(*MAP, dtype="bool")

ANYWHERE = """Abs Asinh Atan Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish IsInf
IsNaN LeakyRelu Mish Neg Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Swish Tanh
ThresholdedRelu .Gelu .FastGelu .QuickGelu"""


def _unary() -> list[Case]:
    return [
        *(case(op, X) for op in ANYWHERE.split()),
        *(case(op, tensor(*MAP, within=(-0.99, 0.99))) for op in ("Acos", "Asin", "Atanh", "Tan")),
        *(case(op, POSITIVE) for op in ("Log", "Reciprocal", "Sqrt")),
        case("Acosh", tensor(*MAP, within=(1, 9))),
        case("Gelu", HIDDEN, approximate="tanh"),
        case("Expm1", X).but(decomposition=lambda g, x: g.op("Sub", g.op("Exp", x), np.float32(1))),
        case("Log1p", POSITIVE).but(
            decomposition=lambda g, x: g.op("Log", g.op("Add", x, np.float32(1)))
        ),
        *(case(op, tensor(*MAP, dtype="f16")) for op in ("Relu", "Sigmoid", "Tanh")),
        *(case(op, tensor(*MAP, dtype="f64", within=(0.1, 4))) for op in ("Exp", "Sqrt", "Tanh")),
        *(case(op, tensor(*MAP, dtype=t)) for op in ("Abs", "Neg") for t in ("i32", "i64")),
        case("Relu", tensor(*MAP, dtype="i8")),
        case("Clip", X, literal(0, "f32"), literal(1.5, "f32")),
        case("Clip", tensor(*MAP, dtype="i64"), literal(0), literal(20)),
        case("Clip", tensor(*MAP, dtype="u8"), literal(16, "u8"), literal(235, "u8")),
        case("Not", MASK),
        case("BitwiseNot", tensor(*MAP, dtype="i32")),
        case("Dropout", X),
    ]


def _arithmetic() -> list[Case]:
    def pair(op: str, dtype: str, **attributes: object) -> Case:
        divisor = tensor(*MAP, dtype=dtype, within=(1, 7))
        return case(op, tensor(*MAP, dtype=dtype), divisor, **attributes)

    return [
        *(pair(op, "f32") for op in ("Add", "Sub", "Mul", "Div", "Min", "Max", "Sum", "Mean")),
        *(pair("Add", dtype) for dtype in ("f16", "f64", "u8", "i32", "i64")),
        *(pair(op, dtype) for op in ("Mul", "Div", "Max", "Mod") for dtype in ("i32", "i64")),
        pair("Sub", "i64"),
        pair("Min", "i64"),
        pair("Mod", "f32", fmod=1),
        case("Add", HIDDEN, weights(768)),
        case("Add", X, weights(64, 1, 1)),
        case("Add", tensor(1, 12, 128, 128), tensor(1, 1, 1, 128)),
        case("Mul", X, tensor(1, 64, 1, 1)),
        case("Mul", tensor(512, 1), tensor(1, 512)),
        case("Mul", tensor(1, 224, 224, 3), weights(3)),
        case("Sub", HIDDEN, tensor(1, 128, 1)),
        case("Div", X, literal(8, "f32")),
        case("Div", tensor(*MAP, dtype="i64"), literal(7)),
        case("Sum", X, X, X, X),
        case("Max", X, X, X),
        case("PRelu", X, weights(64, 1, 1)),
        *(case("Pow", POSITIVE, literal(power, "f32")) for power in (2, 3, 0.5, 1.7)),
        case("Pow", POSITIVE, X),
        case("Pow", tensor(*MAP, dtype="i64"), literal(2)),
        case("AddUpdate", X, X, alpha=0.5).but(
            single_op=True,
            decomposition=lambda g, x, y: g.op("Add", g.op("Mul", x, np.float32(0.5)), y),
        ),
    ]


def _logic() -> list[Case]:
    words, longs = tensor(*MAP, dtype="u32"), tensor(*MAP, dtype="i64")
    comparisons = ("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
    return [
        *(case(op, X, X) for op in comparisons),
        case("Greater", X, literal(0.5, "f32")),
        case("Equal", longs, literal(0)),
        case("LessOrEqual", tensor(512, 1, dtype="i64"), tensor(1, 512, dtype="i64")),
        *(case(op, MASK, MASK) for op in ("And", "Or", "Xor")),
        case("And", tensor(1, 1, 512, 512, dtype="bool"), tensor(1, 1, 1, 512, dtype="bool")),
        *(case(op, words, words) for op in ("BitwiseAnd", "BitwiseOr", "BitwiseXor")),
        case("BitwiseAnd", tensor(*MAP, dtype="u8"), literal(15, "u8")),
        case("BitShift", tensor(*MAP, dtype="u8"), literal(4, "u8"), direction="RIGHT"),
        case("BitShift", words, tensor(*MAP, dtype="u32", within=(0, 24)), direction="LEFT"),
        case("Where", MASK, X, X),
        case("Where", MASK, longs, literal(0)),
        case(
            "Where",
            tensor(1, 1, 128, 128, dtype="bool"),
            tensor(1, 12, 128, 128),
            literal(-9, "f32"),
        ),
    ]


def _casts() -> list[Case]:
    targets = {
        "f32": ("FLOAT16", "DOUBLE", "INT32", "INT64", "UINT8", "BOOL"),
        "f16": ("FLOAT",),
        "f64": ("FLOAT",),
        "u8": ("FLOAT",),
        "bool": ("FLOAT", "INT64"),
        "i32": ("INT64",),
        "i64": ("FLOAT", "INT32", "BOOL"),
    }
    return [
        *(
            case(
                "Cast",
                tensor(*MAP, dtype=old, within=None if old == "bool" else (0, 200)),
                to=getattr(TensorProto, new),
            )
            for old, news in targets.items()
            for new in news
        ),
        case("CastLike", X, literal(0, "f16")),
        case("BitCast", X, to=TensorProto.INT32),
    ]


def _split_gelu(g: Graph, x: str, bias: Array) -> str:
    value, gate = g.many(2, "Split", g.op("Add", x, bias), axis=-1, num_outputs=2)
    return g.op("Mul", value, g.op("Gelu", gate))


def _gated() -> list[Case]:
    bias = weights(768)
    return [
        case("SwiGLU", HIDDEN, HIDDEN).but(
            decomposition=lambda g, a, b: g.op("Mul", g.op(".QuickGelu", a, alpha=1.0), b)
        ),
        case("GeGLU", HIDDEN, HIDDEN).but(
            decomposition=lambda g, a, b: g.op("Mul", g.op("Gelu", a), b)
        ),
        case(".BiasGelu", HIDDEN, bias),
        case(".FastGelu", HIDDEN, bias),
        case(".BiasSplitGelu", HIDDEN, bias).but(decomposition=_split_gelu),
        case(".BiasAdd", HIDDEN, bias, HIDDEN).but(
            decomposition=lambda g, x, b, skip: g.op("Add", g.op("Add", x, b), skip)
        ),
    ]


CASES = [*_unary(), *_arithmetic(), *_logic(), *_casts(), *_gated()]
