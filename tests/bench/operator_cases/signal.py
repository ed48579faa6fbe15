"""Fourier transforms, windows and mel filters."""

from tests.bench.operator_cases.case import Case, case, given, literal, tensor, weights


def _transforms() -> list[Case]:
    # ONNX Runtime's own error grows with the length, most where that is not a power of two.
    return [
        each.but(tolerance=1e-3)
        for each in (
            case("DFT", tensor(1, 16384, 1)),
            case("DFT", tensor(1, 1024, 2)),
            case("DFT", tensor(64, 512, 1), onesided=1),
            case("DFT", tensor(64, 512, 2), inverse=1),
            case("DFT", tensor(32, 400, 1), onesided=1),
            case("DFT", tensor(4, 1009, 2)),
            case("DFT", tensor(1, 64, 64, 2), None, literal(1)),
            case("DFT", tensor(16, 256, 2, dtype="f64")),
            *(
                case("STFT", tensor(1, samples, 1), literal(step), weights(length), literal(length))
                for samples, step, length in (
                    (16000, 160, 400),
                    (16000, 128, 512),
                    (44100, 512, 2048),
                    (12000, 5, 20),
                )
            ),
        )
    ]


CASES = [
    *_transforms(),
    *(
        case(f"{name}Window", given(size))
        for name in ("Hann", "Hamming", "Blackman")
        for size in (400, 4096)
    ),
    *(
        case("MelWeightMatrix", *map(given, sizes), given(0, "f32"), given(8000, "f32"))
        for sizes in ((80, 400, 16000), (128, 2048, 22050))
    ),
]
