"""MobileNetV2 with seeded weights.

Untrained weights alone make the signal vanish, and a comparison of outputs would then prove
nothing. So each normalisation gets the statistics that it really sees on photographs.
"""

from collections.abc import Callable, Sequence

import numpy as np
import onnx
import onnxruntime

from tests.models import samples
from tests.models.classifier import Classifier
from tests.python.arrays import Array

# Expansion, output channels, blocks, and the first block's stride.
STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)


def _add_layers(net: Classifier, statistics_of: Callable[[str], Sequence[str | Array]]) -> None:
    random = np.random.default_rng(0)

    def unit(x: str, shape: tuple[int, int, int], stride: int = 1, clip: bool = True) -> str:
        outputs, inputs, size = shape
        weights = random.normal(0, (inputs * size * size) ** -0.5, (outputs, inputs, size, size))
        x = net.conv(x, weights, stride, group=outputs if inputs == 1 else 1)
        scale, bias = random.uniform(0.5, 1.5, outputs), random.normal(1, 0.5, outputs)
        x = net.node("BatchNormalization", x, scale, bias, *statistics_of(x))
        return net.node("Clip", x, np.array(0), np.array(6)) if clip else x

    x, channels = unit("input", (32, 3, 3), stride=2), 32
    for expansion, outputs, blocks, first_stride in STAGES:
        for index in range(blocks):
            hidden = channels * expansion
            y = unit(x, (hidden, channels, 1)) if expansion > 1 else x
            y = unit(y, (hidden, 1, 3), first_stride if index == 0 else 1)
            y = unit(y, (outputs, hidden, 1), clip=False)
            x, channels = net.node("Add", x, y) if index > 0 else y, outputs
    x = unit(x, (1280, channels, 1))
    weights = random.normal(0, 2 * 1280**-0.5, (1000, 1280))
    # Centred, or the features' common offset would hide the input's part in the logits.
    net.head(x, weights - weights.mean(axis=1, keepdims=True), random.normal(0, 0.1, 1000))


def _calibrate() -> list[Array]:
    """Each normalisation's mean and variance, from a network that measures them as it runs."""
    net = Classifier()
    names: list[str] = []

    def measure(x: str) -> list[str]:
        centred = net.node("Sub", x, net.node("ReduceMean", x, axes=[0, 2, 3]))
        for value in (x, net.node("Mul", centred, centred)):
            names.append(net.node("ReduceMean", value, axes=[0, 2, 3], keepdims=0))
        return names[-2:]

    _add_layers(net, measure)
    session = onnxruntime.InferenceSession(net.model(names).SerializeToString())
    return list(session.run(names, {"input": samples.imagenet_batch(len(samples.PHOTOGRAPHS))}))


def build() -> onnx.ModelProto:
    statistics = iter(_calibrate())
    net = Classifier()
    _add_layers(net, lambda _: [next(statistics), next(statistics)])
    return net.model()
