"""Convolutions and pools of one to three axes: dense, grouped, dilated and transposed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tenon import Array
from tests.bench.operator_cases.case import Case, Operand, case, tensor, weights
from tests.onnx.microsoft import Graph

X = tensor(1, 64, 56, 56)


def _window(rank: int, size: int, stride: int, dilation: int) -> dict[str, Any]:
    """Padded so that only the stride changes the length."""
    pad = (size - stride + 1) // 2 if size % 2 == 0 else size // 2 * dilation
    settings = {
        "pads": [pad] * 2 * rank,
        "strides": [stride] * rank,
        "dilations": [dilation] * rank,
    }
    return {name: values for name, values in settings.items() if values[0] != (name != "pads")}


def conv(
    shape: Sequence[int],
    filters: int,
    size: int,
    *,
    stride: int = 1,
    dilation: int = 1,
    group: int = 1,
    op: str = "Conv",
    constant: bool = True,
    dtype: str = "f32",
) -> Case:
    """`shape` is one sample's, from its channels on."""
    channels, rank = shape[0], len(shape) - 1
    leading = (
        (channels, filters // group) if op == "ConvTranspose" else (filters, channels // group)
    )
    kernel = (weights if constant else tensor)(*leading, *[size] * rank, dtype=dtype)
    attributes = _window(rank, size, stride, dilation) | ({"group": group} if group > 1 else {})
    x, bias = tensor(1, *shape, dtype=dtype), weights(filters, dtype=dtype)
    return case(op, x, kernel, bias, **attributes)


def _convolutions() -> list[Case]:
    return [
        conv((64, 56, 56), 64, 3),
        conv((256, 14, 14), 256, 3),
        conv((64, 56, 56), 128, 3, stride=2),
        conv((64, 56, 56), 256, 1),
        conv((1024, 7, 7), 256, 1),
        conv((3, 224, 224), 64, 7, stride=2),
        conv((3, 224, 224), 96, 4, stride=4),
        conv((1, 128, 128), 32, 5),
        conv((1, 256, 256), 1, 3),
        conv((32, 128, 128), 1, 3),
        conv((32, 128, 128), 3, 9),
        conv((128, 32, 32), 128, 3, dilation=4),
        conv((128, 28, 28), 128, 3, group=32),
        conv((128, 28, 28), 128, 3, group=8),
        conv((240, 28, 28), 240, 1, group=3),
        conv((96, 56, 56), 96, 3, group=96),
        conv((96, 56, 56), 96, 3, group=96, stride=2),
        conv((96, 56, 56), 96, 7, group=96),
        conv((96, 32, 32), 96, 3, group=96, dilation=2),
        conv((32, 56, 56), 64, 3, group=32),
        conv((3, 128, 128), 24, 5, group=3),
        conv((64, 28, 28), 64, 3, constant=False),
        conv((256, 26, 26), 256, 5, group=256, constant=False),
        conv((64, 28, 28), 64, 3, dtype="f16"),
        conv((128, 1000), 128, 3),
        conv((64, 2000), 64, 7, dilation=3),
        conv((1, 16000), 128, 10, stride=5),
        conv((1, 16000), 16, 15),
        conv((1, 16000), 1, 31),
        conv((32, 16000), 1, 7),
        conv((256, 500), 256, 31, group=256),
        conv((256, 100), 256, 65, group=16),
        conv((16, 8, 28, 28), 32, 3),
        conv((3, 8, 56, 56), 32, 3, stride=2),
        conv((32, 8, 28, 28), 32, 3, group=32),
    ]


def _transposed() -> list[Case]:
    def up(shape: Sequence[int], filters: int, size: int, stride: int, **more: Any) -> Case:
        return conv(shape, filters, size, stride=stride, op="ConvTranspose", **more)

    return [
        up((128, 28, 28), 64, 2, 2),
        up((64, 28, 28), 64, 4, 2),
        up((64, 28, 28), 32, 3, 2),
        up((32, 64, 64), 1, 4, 2),
        up((64, 28, 28), 64, 4, 2, group=64),
        up((64, 28, 28), 64, 4, 2, group=4),
        up((64, 28, 28), 32, 4, 2, constant=False),
        up((128, 200), 64, 16, 8),
        up((256, 200), 256, 3, 2, group=256),
        up((22, 2000), 1, 20, 5),
        up((32, 8, 14, 14), 16, 2, 2),
    ]


def _channels_last(g: Graph, x: str, filters: Array) -> str:
    planes = g.op("Transpose", x, perm=[0, 3, 1, 2])
    y = g.op("Conv", planes, np.moveaxis(filters, -1, 1).copy())
    return g.op("Transpose", y, perm=[0, 2, 3, 1])


def _variants() -> list[Case]:
    x, filters = tensor(1, 64, 28, 28), weights(64, 64, 3, 3)
    offsets, mask = tensor(1, 18, 28, 28, within=(-2, 2)), tensor(1, 9, 28, 28, within=(0, 1))
    return [
        case(".FusedConv", x, filters, weights(64), x, activation="Relu", pads=[1] * 4),
        case(".NhwcConv", tensor(1, 28, 28, 64), weights(64, 3, 3, 64)).but(
            decomposition=_channels_last
        ),
        case("DeformConv", x, filters, offsets, pads=[1] * 4),
        case("DeformConv", x, tensor(64, 64, 3, 3), offsets, pads=[1] * 4),
        case("DeformConv", x, filters, offsets, weights(64), mask, pads=[1] * 4),
        *(
            case(
                "CausalConvWithState",
                *(tensor(1, 1024, steps), weights(1024, 1, 4), weights(1024), tensor(1, 1024, 3)),
                activation="silu",
            ).but(outputs=2, decomposition=_causal)
            for steps in (1, 128)
        ),
    ]


def _causal(g: Graph, *operands: str | Array) -> list[str]:
    return g.many(2, ".CausalConvWithState", *operands, activation="silu")


def _pools() -> list[Case]:
    def pool(op: str, x: Operand, rank: int, size: int, stride: int, dilation: int = 1) -> Case:
        return case(op, x, kernel_shape=[size] * rank, **_window(rank, size, stride, dilation))

    windows = [
        (tensor(1, 64, 112, 112), 2, 3, 2),
        (X, 2, 2, 2),
        (tensor(1, 192, 28, 28), 2, 3, 1),
        (tensor(1, 256, 20, 20), 2, 5, 1),
        (tensor(1, 1, 480, 640), 2, 3, 1),
        (tensor(1, 3, 224, 224), 2, 2, 2),
        (tensor(1, 128, 2000), 1, 4, 4),
        (tensor(1, 32, 8, 28, 28), 3, 2, 2),
        (tensor(1, 32, 8, 28, 28), 3, 3, 1),
    ]
    corners = Operand(
        "i64[1,64,28,28]",
        lambda _: np.arange(64 * 56 * 56).reshape(1, 64, 56, 56)[..., ::2, ::2].copy(),
    )
    return [
        *(pool(op, *window) for op in ("MaxPool", "AveragePool") for window in windows),
        pool("MaxPool", X, 2, 3, 1, dilation=2),
        pool("MaxPool", tensor(1, 64, 56, 56, dtype="u8"), 2, 3, 2),
        pool("MaxPool", tensor(1, 64, 54, 54), 2, 2, 2).but(outputs=2),
        case("AveragePool", X, kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1),
        case("AveragePool", X, kernel_shape=[14, 14], strides=[14, 14]),
        pool("LpPool", X, 2, 3, 2),
        case("MaxUnpool", tensor(1, 64, 28, 28), corners, kernel_shape=[2, 2], strides=[2, 2]),
    ]


CASES = [*_convolutions(), *_transposed(), *_variants(), *_pools()]
