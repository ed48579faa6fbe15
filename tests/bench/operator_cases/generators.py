"""Operators that make a tensor from little: fills, ranges, random numbers and n-gram counts."""

from tests.bench.operator_cases.case import Agreement, Case, case, given, indices, literal, tensor

SHAPE = [1, 64, 32, 32]


def _random() -> list[Case]:
    cases = [
        *(case(op, shape=SHAPE) for op in ("RandomNormal", "RandomUniform")),
        *(case(op, tensor(*SHAPE)) for op in ("RandomNormalLike", "RandomUniformLike")),
        case("Bernoulli", tensor(*SHAPE, within=(0, 1))),
        case("Dropout", tensor(*SHAPE), literal(0.1, "f32"), literal(True, "bool")),
        case("Multinomial", tensor(16, 1000), sample_size=1000),
    ]
    return [each.but(agreement=Agreement.MOMENTS) for each in cases]


def _ngrams() -> Case:
    """All 1,000 words, and 2,000 pairs of them."""
    pairs = [word for pair in range(2000) for word in (pair // 40, pair % 40)]
    return case(
        "TfIdfVectorizer",
        indices(60, 16, 256),
        mode="TF",
        min_gram_length=1,
        max_gram_length=2,
        max_skip_count=1,
        ngram_counts=[0, 1000],
        ngram_indexes=list(range(3000)),
        pool_int64s=[*range(1000), *pairs],
    )


CASES = [
    case("ConstantOfShape", given([1, 64, 56, 56])),
    case("EyeLike", tensor(512, 512)),
    case("Range", given(0), given(50000), given(1)),
    case("Range", given(0, "f32"), given(25000, "f32"), given(0.5, "f32")),
    *_random(),
    _ngrams(),
]
