"""Quantising, operators on codes, products of codes, and bit packing."""

import numpy as np
from onnx import TensorProto

from tenon import Array
from tests.bench.operator_cases.case import (
    Agreement,
    Case,
    Operand,
    case,
    indices,
    literal,
    tensor,
    weights,
)
from tests.onnx.microsoft import Graph

MAP = (1, 64, 56, 56)
X, CODES = tensor(*MAP), tensor(*MAP, dtype="u8")
SCALE, ZERO, SIGNED_ZERO = literal(0.02, "f32"), literal(128, "u8"), literal(0, "i8")
ROWS, MATRIX = tensor(128, 768, dtype="u8"), weights(768, 768, dtype="i8")
# With their scale and zero point.
IMAGE, RESULT, SUM = (CODES, SCALE, ZERO), (literal(0.03, "f32"), ZERO), (literal(1, "f32"), ZERO)


def scales(*shape: int) -> Operand:
    return weights(*shape, within=(0.01, 0.03))


def _conversions() -> list[Case]:
    channels, blocks = (scales(64), weights(64, dtype="u8")), scales(16, 512)
    return [
        *(case(op, X, SCALE, ZERO) for op in ("QuantizeLinear", ".QuantizeLinear")),
        case("QuantizeLinear", X, SCALE, SIGNED_ZERO),
        case("QuantizeLinear", X, literal(1e-4, "f32"), literal(0, "i16")),
        case("QuantizeLinear", X, *channels, axis=1),
        case("QuantizeLinear", tensor(3136, 64), *channels, axis=1),
        case(
            "QuantizeLinear",
            tensor(512, 512),
            blocks,
            axis=0,
            block_size=32,
            output_dtype=TensorProto.INT8,
        ),
        *(case(op, *IMAGE) for op in ("DequantizeLinear", ".DequantizeLinear")),
        case("DequantizeLinear", tensor(*MAP, dtype="i32"), SCALE),
        case("DequantizeLinear", CODES, *channels, axis=1),
        case("DequantizeLinear", tensor(3136, 64, dtype="u8"), *channels, axis=1),
        case("DequantizeLinear", tensor(512, 512, dtype="i8"), blocks, axis=0, block_size=32),
        case("DynamicQuantizeLinear", X).but(outputs=3),
    ]


def _layers() -> list[Case]:
    window = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
    last = tensor(1, 56, 56, 64, dtype="u8")
    return [
        *(case(op, *IMAGE, *IMAGE, *RESULT) for op in (".QLinearAdd", ".QLinearMul")),
        case(".QLinearMul", *IMAGE, tensor(1, 64, 1, 1, dtype="u8"), SCALE, ZERO, *RESULT),
        case(".QLinearSigmoid", *IMAGE, *RESULT),
        case(".QLinearLeakyRelu", *IMAGE, *RESULT, alpha=0.1),
        case(".QLinearAveragePool", *IMAGE, *RESULT, **window),
        case(".QLinearGlobalAveragePool", *IMAGE, *RESULT, channels_last=0),
        case(".QLinearGlobalAveragePool", last, SCALE, ZERO, *RESULT, channels_last=1),
        case(".QLinearConcat", *RESULT, *IMAGE, *IMAGE, axis=1),
        case(".QLinearWhere", tensor(*MAP, dtype="bool"), *IMAGE, *IMAGE, *RESULT),
        case(
            ".QLinearSoftmax",
            *(ROWS, SCALE, ZERO, literal(1 / 256, "f32"), literal(0, "u8")),
            axis=-1,
            opset=13,
        ),
        case(".NhwcMaxPool", last, **window),
    ]


def _requantising_products() -> list[Case]:
    def filters(*shape: int) -> tuple[Operand, ...]:
        return weights(*shape, dtype="i8"), SCALE, SIGNED_ZERO

    heads = [(tensor(12, *s, dtype=t), SCALE) for s, t in (((128, 64), "u8"), ((64, 128), "i8"))]
    last = tensor(1, 56, 56, 64, dtype="u8"), SCALE, ZERO
    return [
        case("QLinearMatMul", ROWS, SCALE, ZERO, *filters(768, 768), *SUM),
        case("QLinearMatMul", *heads[0], ZERO, *heads[1], SIGNED_ZERO, *SUM),
        case(".QGemm", ROWS, SCALE, ZERO, *filters(768, 768), None, *SUM, transB=1),
        case("QLinearConv", *IMAGE, *filters(64, 64, 3, 3), *SUM, pads=[1] * 4),
        case("QLinearConv", *IMAGE, *filters(128, 64, 1, 1), *SUM),
        case("QLinearConv", *IMAGE, *filters(64, 1, 3, 3), *SUM, pads=[1] * 4, group=64),
        case("QLinearConv", *IMAGE, *filters(64, 8, 3, 3), *SUM, pads=[1] * 4, group=8),
        case(".QLinearConv", *last, *filters(64, 64, 3, 3), *SUM, channels_last=1),
    ]


def _products() -> list[Case]:
    def nbits(rows: int, bits: int) -> Case:
        packed = weights(768, 24, 4 * bits, dtype="u8")
        sizes = {"K": 768, "N": 768, "bits": bits, "block_size": 32}
        return case(".MatMulNBits", tensor(rows, 768), packed, scales(768, 24), **sizes)

    zero = tensor(dtype="u8")  # As after DynamicQuantizeLinear.
    table = weights(8192, 384, dtype="u8"), indices(8192, 1, 128), scales(8192, 24)
    return [
        case(".GatherBlockQuantized", *table, block_size=32),
        case("MatMulInteger", ROWS, MATRIX, zero),
        case("MatMulInteger", tensor(1, 768, dtype="u8"), MATRIX, zero),
        case("MatMulInteger", ROWS, tensor(768, 128, dtype="i8"), zero),
        case(
            "MatMulInteger",
            tensor(12, 128, 64, dtype="u8"),
            tensor(12, 64, 128, dtype="u8"),
            zero,
            zero,
        ),
        case(".MatMulIntegerToFloat", ROWS, MATRIX, SCALE, scales(768), zero),
        case(".DynamicQuantizeMatMul", tensor(128, 768), MATRIX, scales(768)),
        case("ConvInteger", CODES, weights(64, 64, 3, 3, dtype="u8"), zero, ZERO, pads=[1] * 4),
        case("ConvInteger", CODES, tensor(64, 64, 3, 3, dtype="u8"), zero, ZERO, pads=[1] * 4),
        case("ConvInteger", CODES, tensor(64, 1, 3, 3, dtype="u8"), zero, ZERO, group=64),
        case("ConvInteger", CODES, weights(128, 64, 1, 1, dtype="u8"), zero, ZERO),
        case("ConvInteger", CODES, weights(64, 1, 3, 3, dtype="u8"), zero, ZERO, group=64),
        *(nbits(rows, bits) for rows in (1, 128) for bits in (4, 8)),
        case(
            ".MatMulBnb4",
            *(tensor(16, 768), weights(768 * 384, dtype="u8"), scales(768 * 12)),
            K=768,
            N=768,
            block_size=64,
            quant_type=1,
        ),
    ]


def _pack_nibbles(g: Graph, x: str) -> str:
    low, high = (g.op("Slice", x, *np.array([[start], [2**31], [-1], [2]])) for start in range(2))
    return g.op("BitwiseOr", low, g.op("BitShift", high, np.array(4, np.uint8), direction="LEFT"))


def _unpack_nibbles(g: Graph, x: str, count: Array) -> str:
    column = g.op("Unsqueeze", x, np.array([-1]))
    low = g.op("BitwiseAnd", column, np.array(15, np.uint8))
    high = g.op("BitShift", column, np.array(4, np.uint8), direction="RIGHT")
    return g.op("Reshape", g.op("Concat", low, high, axis=-1), np.array([-1, count]))


def _packing() -> list[Case]:
    # Under 64, no pair of bytes is an f16 scale that is not finite.
    def blocks(name: str, row_bytes: int) -> Case:
        data = tensor(512 * row_bytes, dtype="u8", within=(0, 64))
        gguf = case("DequantizePacked", data, format=f"gguf:{name}", shape=[512, 512])
        return gguf.but(agreement=Agreement.NO_PEER)

    return [
        case("Pack", tensor(512, 512, dtype="u8", within=(0, 16)), bits=4).but(
            decomposition=_pack_nibbles
        ),
        case("Unpack", tensor(512, 256, dtype="u8"), literal(512), bits=4).but(
            decomposition=_unpack_nibbles
        ),
        blocks("q4_0", 16 * 18),
        blocks("q8_0", 16 * 34),
        blocks("q4_k", 2 * 144),
    ]


CASES = [
    *(each.but(agreement=Agreement.CODES) for each in _conversions() + _layers()),
    *(each.but(agreement=Agreement.CODES) for each in _requantising_products()),
    *_products(),
    *_packing(),
]
