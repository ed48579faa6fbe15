"""EfficientNet-B0, shaped as torchvision's, with seeded weights."""

import onnx

from tests.models import seeded

# Expansion, kernel size, output channels, blocks, and the first block's stride.
STAGES = (
    (1, 3, 16, 1, 1),
    (6, 3, 24, 2, 2),
    (6, 5, 40, 2, 2),
    (6, 3, 80, 3, 2),
    (6, 5, 112, 3, 1),
    (6, 5, 192, 4, 2),
    (6, 3, 320, 1, 1),
)


def _add_layers(net: seeded.Seeded) -> None:
    x, channels = net.silu(net.unit("input", (32, 3, 3), stride=2)), 32
    for expansion, size, outputs, blocks, first_stride in STAGES:
        for index in range(blocks):
            hidden = channels * expansion
            y = net.silu(net.unit(x, (hidden, channels, 1))) if expansion > 1 else x
            y = net.silu(net.unit(y, (hidden, 1, size), first_stride if index == 0 else 1))
            y = net.squeeze_excite(y, hidden, channels // 4, net.silu, net.sigmoid)
            y = net.unit(y, (outputs, hidden, 1))
            x, channels = net.node("Add", y, x) if index > 0 else y, outputs
    net.dense(net.pooled(net.silu(net.unit(x, (1280, channels, 1)))), 1000, 1280)


def build() -> onnx.ModelProto:
    return seeded.build(_add_layers)
