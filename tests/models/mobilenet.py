"""MobileNetV2 and MobileNetV3-Large, shaped as torchvision's, with seeded weights."""

import onnx

from tests.models import seeded

# Expansion, output channels, blocks, and the first block's stride.
V2_STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)
# Kernel size, stride, and the hidden, squeezed (0 for no squeeze-excite) and output channels.
V3_BLOCKS = (
    (3, 1, 16, 0, 16),
    (3, 2, 64, 0, 24),
    (3, 1, 72, 0, 24),
    (5, 2, 72, 24, 40),
    (5, 1, 120, 32, 40),
    (5, 1, 120, 32, 40),
    (3, 2, 240, 0, 80),
    (3, 1, 200, 0, 80),
    (3, 1, 184, 0, 80),
    (3, 1, 184, 0, 80),
    (3, 1, 480, 120, 112),
    (3, 1, 672, 168, 112),
    (5, 2, 672, 168, 160),
    (5, 1, 960, 240, 160),
    (5, 1, 960, 240, 160),
)
V3_RELU_BLOCKS = 6  # The later ones use hard-swish.


def _add_v2_layers(net: seeded.Seeded) -> None:
    x, channels = net.relu6(net.unit("input", (32, 3, 3), stride=2)), 32
    for expansion, outputs, blocks, first_stride in V2_STAGES:
        for index in range(blocks):
            hidden = channels * expansion
            y = net.relu6(net.unit(x, (hidden, channels, 1))) if expansion > 1 else x
            y = net.relu6(net.unit(y, (hidden, 1, 3), first_stride if index == 0 else 1))
            y = net.unit(y, (outputs, hidden, 1))
            x, channels = net.node("Add", x, y) if index > 0 else y, outputs
    net.dense(net.pooled(net.relu6(net.unit(x, (1280, channels, 1)))), 1000, 1280)


def _add_v3_layers(net: seeded.Seeded) -> None:
    x, channels = net.hard_swish(net.unit("input", (16, 3, 3), stride=2)), 16
    for index, (size, stride, hidden, squeezed, outputs) in enumerate(V3_BLOCKS):
        activation = net.relu if index < V3_RELU_BLOCKS else net.hard_swish
        y = activation(net.unit(x, (hidden, channels, 1))) if hidden != channels else x
        y = activation(net.unit(y, (hidden, 1, size), stride))
        if squeezed:
            y = net.squeeze_excite(y, hidden, squeezed, net.relu, net.hard_sigmoid)
        y = net.unit(y, (outputs, hidden, 1))
        x, channels = net.node("Add", y, x) if stride == 1 and outputs == channels else y, outputs
    x = net.pooled(net.hard_swish(net.unit(x, (960, channels, 1))))
    net.dense(net.hard_swish(net.dense(x, 1280, 960)), 1000, 1280)


def build_v2() -> onnx.ModelProto:
    return seeded.build(_add_v2_layers)


def build_v3_large() -> onnx.ModelProto:
    return seeded.build(_add_v3_layers)
