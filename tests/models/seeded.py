"""Classifiers with seeded weights.

Untrained weights alone make the signal vanish, and a comparison of outputs would then prove
nothing. So each normalisation gets the statistics that it really sees on photographs.
"""

from collections.abc import Callable, Sequence

import numpy as np
import onnx
import onnxruntime

from tenon import Array
from tests.models import samples
from tests.models.classifier import Classifier

Activation = Callable[[str], str]


class Seeded(Classifier):
    """Layers that draw their own weights, and activations as PyTorch's exporter spells them."""

    def __init__(self, statistics_of: Callable[["Seeded", str], Sequence[str | Array]]) -> None:
        super().__init__()
        self._statistics_of = statistics_of
        self._random = np.random.default_rng(0)

    def unit(self, x: str, shape: tuple[int, int, int], stride: int = 1) -> str:
        """Convolves and normalises. The shape is outputs, inputs (1 for depthwise) and size."""
        outputs, inputs, size = shape
        weights = self._weights(outputs, inputs, size, size)
        x = self.conv(x, weights, stride, group=outputs if inputs == 1 else 1)
        scale, bias = self._random.uniform(0.5, 1.5, outputs), self._random.normal(1, 0.5, outputs)
        return self.node("BatchNormalization", x, scale, bias, *self._statistics_of(self, x))

    def squeeze_excite(
        self, x: str, channels: int, squeezed: int, activation: Activation, gate: Activation
    ) -> str:
        y = self.node("GlobalAveragePool", x)
        for shape, function in (((squeezed, channels), activation), ((channels, squeezed), gate)):
            weights, bias = self._weights(*shape, 1, 1), self._random.normal(0, 0.5, shape[0])
            y = function(self.conv(y, weights, bias=bias))
        return self.node("Mul", y, x)

    def dense(self, x: str, outputs: int, inputs: int) -> str:
        weights = self._random.normal(0, 2 * inputs**-0.5, (outputs, inputs))
        # Centred, or the features' common offset would hide the input's part in the logits.
        weights -= weights.mean(axis=1, keepdims=True)
        return self.node("Gemm", x, weights, self._random.normal(0, 0.1, outputs), transB=1)

    def relu(self, x: str) -> str:
        return self.node("Relu", x)

    def relu6(self, x: str) -> str:
        return self.node("Clip", x, np.array(0), np.array(6))

    def sigmoid(self, x: str) -> str:
        return self.node("Sigmoid", x)

    def silu(self, x: str) -> str:
        return self.node("Mul", x, self.sigmoid(x))

    def hard_sigmoid(self, x: str) -> str:
        return self.node("HardSigmoid", x, alpha=1 / 6)

    def hard_swish(self, x: str) -> str:
        return self.node("HardSwish", x)

    def _weights(self, *shape: int) -> Array:
        return self._random.normal(0, float(np.prod(shape[1:])) ** -0.5, shape)


def _calibrate(add_layers: Callable[[Seeded], object]) -> list[Array]:
    """Each normalisation's mean and variance, from a network that measures them as it runs."""
    names: list[str] = []

    def measure(net: Seeded, x: str) -> list[str]:
        centred = net.node("Sub", x, net.node("ReduceMean", x, axes=[0, 2, 3]))
        for value in (x, net.node("Mul", centred, centred)):
            names.append(net.node("ReduceMean", value, axes=[0, 2, 3], keepdims=0))
        return names[-2:]

    net = Seeded(measure)
    add_layers(net)
    session = onnxruntime.InferenceSession(net.model(names).SerializeToString())
    return list(session.run(names, {"input": samples.imagenet_batch(len(samples.PHOTOGRAPHS))}))


def build(add_layers: Callable[[Seeded], object]) -> onnx.ModelProto:
    statistics = iter(_calibrate(add_layers))
    net = Seeded(lambda _net, _x: [next(statistics), next(statistics)])
    add_layers(net)
    return net.model()
