"""Matrix products, Einsum and the recurrent layers."""

import numpy as np

from tenon import Array
from tests.bench.operator_cases.case import Case, case, indices, literal, tensor, weights
from tests.onnx.microsoft import Graph

ROWS, MATRIX, BIAS = tensor(128, 768), weights(768, 768), weights(768)


def _grouped(g: Graph, rows: str, matrices: Array, chosen: str) -> str:
    return g.op(
        "Squeeze",
        g.op("MatMul", g.op("Unsqueeze", rows, np.array([1, 2])), g.op("Gather", matrices, chosen)),
        np.array([2]),
    )


def _matrices() -> list[Case]:
    heads = tensor(12, 128, 64)
    return [
        *(case("MatMul", tensor(rows, 768), MATRIX) for rows in (1, 8, 128)),
        case("MatMul", tensor(3136, 96), weights(96, 384)),
        case("MatMul", tensor(4096, 256), weights(256, 4)),
        case("MatMul", weights(256, 256), tensor(4, 256, 196)),
        *(case("MatMul", tensor(rows, 768), tensor(768, 768)) for rows in (1, 4, 128)),
        case("MatMul", tensor(768, 768), tensor(768)),
        case("MatMul", heads, tensor(12, 64, 128)),
        case("MatMul", tensor(12, 1, 64), tensor(12, 64, 512)),
        case("MatMul", tensor(12, 1, 512), tensor(12, 512, 64)),
        case("MatMul", tensor(192, 49, 32), tensor(192, 32, 49)),
        case("MatMul", tensor(4096, 3, 3), tensor(4096, 3, 3)),
        case("MatMul", tensor(128, 768, dtype="f16"), weights(768, 768, dtype="f16")),
        *(
            case("MatMul", tensor(128, 256, dtype=dtype), tensor(256, 256, dtype=dtype))
            for dtype in ("f64", "i32", "i64")
        ),
        case("Gemm", tensor(1, 2048), weights(1000, 2048), weights(1000), transB=1),
        case("Gemm", ROWS, MATRIX, BIAS, alpha=0.5, beta=2.0),
        case("Gemm", tensor(1, 768), tensor(768, 768), transB=1),
        case("Gemm", tensor(256, 256), tensor(256, 256), tensor(256, 256), transA=1),
        case("Gemm", tensor(64, 256, dtype="f64"), weights(256, 256, dtype="f64"), transB=1),
        case(".FusedGemm", ROWS, MATRIX, BIAS, activation="Relu"),
        *(
            case(op, heads, heads, transB=1, alpha=0.125)
            for op in (".FusedMatMul", ".TransposeMatMul")
        ),
        case(".GemmFastGelu", ROWS, MATRIX, BIAS).but(
            decomposition=lambda g, x, w, b: g.op(".FastGelu", g.op("MatMul", x, w), b)
        ),
        case("GroupedMatMul", tensor(32, 256), weights(8, 256, 256), indices(8, 32, 2)).but(
            decomposition=_grouped
        ),
        case("Det", tensor(4096, 3, 3)),
        case("Det", tensor(16, 32, 32)).but(tolerance=1e-3),
    ]


def _einsum() -> list[Case]:
    heads, square = tensor(1, 8, 128, 64), tensor(256, 256)
    operands = {
        "ij,jk->ik": (square, square),
        "bhqd,bhkd->bhqk": (heads, heads),
        "bqhd,bkhd->bhqk": (tensor(1, 128, 8, 64), tensor(1, 128, 8, 64)),
        "bsd,dhk->bshk": (tensor(1, 128, 256), weights(256, 8, 32)),
        "bqc,bchw->bqhw": (tensor(1, 50, 128), tensor(1, 128, 32, 32)),
        "bhwc,hkc->bhwk": (tensor(12, 14, 14, 64), tensor(14, 14, 64)),
        "ij,jk,kl->il": (tensor(64, 64),) * 3,
        "bi,ijk,bk->bj": (tensor(16, 64), weights(64, 32, 64), tensor(16, 64)),
        "bd,bd->b": (tensor(512, 384), tensor(512, 384)),
        "i,j->ij": (tensor(512), tensor(512)),
        "bij->bji": (tensor(8, 128, 128),),
        "bij->bi": (tensor(8, 128, 128),),
        "bii->b": (tensor(64, 64, 64),),
    }
    return [case("Einsum", *each, equation=equation) for equation, each in operands.items()]


def _recurrent() -> list[Case]:
    def layer(op: str, steps: int, batch: int, size: int, sides: int = 1, **more: int) -> Case:
        rows = size * {"RNN": 1, "GRU": 3, "LSTM": 4}[op]
        matrix, bias = weights(sides, rows, size), weights(sides, 2 * rows)
        direction = "bidirectional" if sides == 2 else "forward"
        x = tensor(steps, batch, size)
        return case(op, x, matrix, matrix, bias, hidden_size=size, direction=direction, **more)

    codes = weights(1, 256, 1024, dtype="i8")
    quantisation = literal([0.001], "f32"), literal([0], "i8")
    return [
        *(
            layer(op, *sizes)
            for op in ("RNN", "GRU", "LSTM")
            for sizes in ((50, 1, 256), (1, 1, 128), (32, 16, 128, 2))
        ),
        layer("GRU", 50, 1, 256, linear_before_reset=1),
        # Each step quantises its state, where a code may round the other way.
        case(
            ".DynamicQuantizeLSTM",
            *(tensor(50, 1, 256), codes, codes, *[None] * 5, *quantisation, *quantisation),
            hidden_size=256,
        ).but(tolerance=2e-2),
    ]


CASES = [*_matrices(), *_einsum(), *_recurrent()]
