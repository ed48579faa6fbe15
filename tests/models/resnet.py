"""A pretrained ResNet from timm's weights, whose names and shapes give the architecture."""

import itertools

import onnx
from safetensors.numpy import load_file

from tests.models import hub
from tests.models.classifier import Classifier


def build(repository: str) -> onnx.ModelProto:
    weights = load_file(hub.download(repository, "model.safetensors"))
    net = Classifier()

    def conv_norm(x: str, conv: str, norm: str, stride: int) -> str:
        parts = ("weight", "bias", "running_mean", "running_var")
        x = net.conv(x, weights[f"{conv}.weight"], stride)
        return net.node("BatchNormalization", x, *(weights[f"{norm}.{part}"] for part in parts))

    def block(x: str, name: str, stride: int) -> str:
        # The first 3x3 convolution takes the stride.
        strides = (1, stride, 1) if f"{name}.conv3.weight" in weights else (stride, 1)
        y = x
        for index, step in enumerate(strides, start=1):
            y = net.node("Relu", y) if index > 1 else y
            y = conv_norm(y, f"{name}.conv{index}", f"{name}.bn{index}", step)
        if f"{name}.downsample.0.weight" in weights:
            x = conv_norm(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return net.node("Relu", net.node("Add", y, x))

    x = net.node("Relu", conv_norm("input", "conv1", "bn1", 2))
    x = net.node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
    for stage in range(1, 5):
        for index in itertools.count():
            if f"layer{stage}.{index}.conv1.weight" not in weights:
                break
            x = block(x, f"layer{stage}.{index}", 2 if stage > 1 and index == 0 else 1)
    net.head(x, weights["fc.weight"], weights["fc.bias"])
    return net.model()
