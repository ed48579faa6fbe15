"""Attention in its standard and fused forms, and the positions that go into it."""

from tests.bench.operator_cases.case import (
    Agreement,
    Case,
    case,
    given,
    indices,
    literal,
    tensor,
    weights,
)
from tests.onnx.microsoft import Graph

HEADS, HIDDEN = tensor(1, 12, 128, 64), tensor(1, 128, 384)


def _softmax_attention() -> list[Case]:
    token, cache = tensor(1, 3, 1, 64), tensor(1, 3, 511, 64)
    codes = tensor(1, 128, 384, dtype="u8"), weights(384, 1152, dtype="i8")
    scales = literal(0.01, "f32"), literal(0.002, "f32")
    return [
        case("Attention", HEADS, HEADS, HEADS),
        case("Attention", HEADS, HEADS, HEADS, is_causal=1),
        case("Attention", HEADS, HEADS, HEADS, tensor(1, 1, 128, 128)),
        case("Attention", *[tensor(64, 3, 49, 32)] * 3, tensor(1, 3, 49, 49)),
        case("Attention", HIDDEN, HIDDEN, HIDDEN, q_num_heads=12, kv_num_heads=12),
        case("Attention", tensor(1, 9, 1, 64), token, token, None, cache, cache).but(outputs=3),
        case("Attention", *[tensor(1, 12, 128, 64, dtype="f16")] * 3),
        case("ai.onnx.preview.FlexAttention", HEADS, HEADS, HEADS).but(
            decomposition=lambda g, *operands: g.op("Attention", *operands)
        ),
        case(".Attention", HIDDEN, weights(384, 1152), weights(1152), num_heads=12),
        case(".MultiHeadAttention", HIDDEN, HIDDEN, HIDDEN, num_heads=12),
        case(".QAttention", *codes, weights(1152), *scales, None, literal(128, "u8"), num_heads=12),
    ]


def _linear_attention() -> list[Case]:
    settings = {"q_num_heads": 4, "kv_num_heads": 4, "update_rule": "gated_delta"}

    def theirs(g: Graph, *operands: str) -> list[str]:
        return g.many(2, ".LinearAttention", *operands, **settings)

    return [
        case(
            "LinearAttention",
            *[tensor(1, steps, 256, within=(-0.2, 0.2))] * 3,
            tensor(1, 4, 64, 64),
            tensor(1, steps, 4, within=(-1, 0)),
            tensor(1, steps, 4, within=(0, 1)),
            **settings,
        ).but(outputs=2, decomposition=theirs)
        for steps in (1, 128)
    ]


def _group_query() -> list[Case]:
    table = weights(512, 32, within=(-1, 1))
    return [
        case(
            ".GroupQueryAttention",
            tensor(1, count, 960),
            None,
            None,
            *[tensor(1, 3, 512 - count, 64)] * 2,
            given([511], "i32"),
            given(512, "i32"),
            table,
            table,
            num_heads=9,
            kv_num_heads=3,
            do_rotary=1,
        ).but(outputs=3)
        for count in (1, 128)
    ]


def _positions() -> list[Case]:
    table, positions = weights(512, 32, within=(-1, 1)), indices(512, 1, 128)
    return [
        case("RotaryEmbedding", HEADS, table, table, positions),
        case("RotaryEmbedding", HEADS, table, table, positions, interleaved=1),
        case("RotaryEmbedding", tensor(1, 128, 768), *[tensor(1, 128, 32)] * 2, num_heads=12),
        case(".RotaryEmbedding", HEADS, positions, table, table),
        case(".RelativePositionBias", weights(32, 8), given(128), given(128), max_distance=128).but(
            agreement=Agreement.NO_PEER
        ),
    ]


CASES = [*_softmax_attention(), *_linear_attention(), *_group_query(), *_positions()]
