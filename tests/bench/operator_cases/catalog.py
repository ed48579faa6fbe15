"""Every case, and the operators that other benchmarks time."""

from tests.bench.operator_cases import (
    attention,
    control,
    convolution,
    elementwise,
    generators,
    movement,
    normalisation,
    products,
    quantised,
    reduction,
    signal,
    vision,
)

FAMILIES = {
    "elementwise": elementwise.CASES,
    "quantised": quantised.CASES,
    "reduction": reduction.CASES,
    "normalisation": normalisation.CASES,
    "movement": movement.CASES,
    "products": products.CASES,
    "convolution": convolution.CASES,
    "attention": attention.CASES,
    "signal": signal.CASES,
    "vision": vision.CASES,
    "generators": generators.CASES,
    "control": control.CASES,
}

# ONNX Runtime has nothing like these, so the named benchmark times them against OpenCV.
TIMED_ELSEWHERE = {
    **dict.fromkeys(
        ("ConvertColor", "Flip", "GaussianBlur", "Preprocess", "QuarterTurn", "SeparableFilter"),
        "images",
    ),
    **dict.fromkeys(
        (
            "ConnectedComponents",
            "ConvexHull",
            "Dilate",
            "Erode",
            "FindContours",
            "FitTransform",
            "MinAreaRect",
            "Threshold",
        ),
        "masks",
    ),
    **dict.fromkeys(("Remap", "WarpAffine", "WarpPerspective"), "warps"),
}
