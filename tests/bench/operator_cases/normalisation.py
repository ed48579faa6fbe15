"""Normalisations, with those that ONNX Runtime fuses into sums and embeddings."""

from tenon import Array
from tests.bench.operator_cases.case import Case, Operand, case, indices, literal, tensor, weights
from tests.onnx.microsoft import Graph

X, HIDDEN, LAST = tensor(1, 64, 56, 56), tensor(1, 128, 768), tensor(1, 32, 32, 128)


def _terms(count: int, *shape: int, dtype: str = "f32") -> list[Operand]:
    return [weights(*shape, dtype=dtype, within=(0.5, 1.5))] * count


def _standard() -> list[Case]:
    halves = tensor(1, 128, 768, dtype="f16")
    return [
        case("BatchNormalization", X, *_terms(4, 64)),
        case("BatchNormalization", tensor(1, 1024, 7, 7), *_terms(4, 1024)),
        case("BatchNormalization", tensor(256, 512), *_terms(4, 512)),
        case("InstanceNormalization", X, *_terms(2, 64)),
        case("InstanceNormalization", tensor(1, 128, 2000), *_terms(2, 128)),
        case("InstanceNormalization", tensor(1, 32, 16384), *_terms(2, 32)),
        case("GroupNormalization", X, *_terms(2, 64), num_groups=8),
        case("GroupNormalization", tensor(1, 512, 16, 16), *_terms(2, 512), num_groups=32),
        case("LayerNormalization", HIDDEN, *_terms(2, 768)),
        case("LayerNormalization", tensor(1, 56, 56, 96), *_terms(2, 96)),
        case("LayerNormalization", X, *_terms(2, 64, 56, 56), axis=1),
        case("LayerNormalization", halves, *_terms(2, 768, dtype="f16")),
        case("RMSNormalization", HIDDEN, *_terms(1, 768)),
        case("RMSNormalization", tensor(1, 128, 12, 64), *_terms(1, 64)),
        case("RMSNormalization", halves, *_terms(1, 768, dtype="f16")),
        case("SimplifiedLayerNormalization", HIDDEN, *_terms(1, 768)),
        case("LpNormalization", HIDDEN),
        case("LpNormalization", X, axis=1),
        case("LpNormalization", HIDDEN, p=1),
        case("MeanVarianceNormalization", X),
        case("LRN", X, size=5),
    ]


def _group_norm(g: Graph, x: str, gamma: Array, beta: Array, skip: str | None = None) -> str:
    planes = g.op("Transpose", g.op("Add", x, skip) if skip else x, perm=[0, 3, 1, 2])
    y = g.op("GroupNormalization", planes, gamma, beta, num_groups=32)
    return g.op("Transpose", g.op("Mul", y, g.op("Sigmoid", y)), perm=[0, 2, 3, 1])


def _fused() -> list[Case]:
    ids = indices(4000, 1, 128, dtype="i32"), indices(2, 1, 128, dtype="i32")
    shapes = [(4000, 384), (128, 384), (2, 384), (384,), (384,)]
    groups = {"groups": 32, "activation": 1}
    return [
        case(".SkipLayerNormalization", HIDDEN, HIDDEN, *_terms(3, 768)),
        case(".SkipSimplifiedLayerNormalization", HIDDEN, HIDDEN, *_terms(1, 768)),
        case(".GroupNorm", LAST, *_terms(2, 128), **groups).but(decomposition=_group_norm),
        case(".SkipGroupNorm", LAST, *_terms(2, 128), LAST, **groups).but(
            decomposition=_group_norm
        ),
        case(".EmbedLayerNormalization", *ids, *(weights(*shape) for shape in shapes)).but(
            outputs=2
        ),
        case(
            ".QEmbedLayerNormalization",
            *ids,
            *(weights(*shape, dtype="u8") for shape in shapes),
            None,
            *[literal(0.02, "f32")] * 5,
            *[literal(128, "u8")] * 5,
        ).but(outputs=2),
    ]


CASES = [*_standard(), *_fused()]
