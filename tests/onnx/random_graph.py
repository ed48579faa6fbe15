"""Draws small graphs of what passes fuse, planning makes views of, and kernels take in any layout.

Values may have several readers, and some inner ones are outputs too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

T = TypeVar("T")
LARGEST = 20_000


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]  # After the batch axis, which stays first and free.

    @property
    def rank(self) -> int:
        return len(self.shape) + 1


class RandomGraph:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.input = Value("x", (self._pick([1, 3, 8, 17]), self._int(1, 9), self._int(1, 9)))
        self._values = [self.input]
        growers = [
            *(self._conv, self._conv, self._normalize, self._activate, self._activate),
            *(self._combine, self._combine, self._dense, self._pool, self._softmax, self._reduce),
            *(self._transpose, self._slice, self._reshape, self._concat, self._pad),
        ]
        while len(self._values) < 14:
            source = self._values[-1] if self._int(0, 3) else self._pick(self._values)
            grown = self._pick(growers)(source)
            if grown and math.prod(grown.shape) <= LARGEST:
                self._values.append(grown)

    def model(self) -> onnx.ModelProto:
        shape: list[str | int] = ["batch", *self.input.shape]
        names = {value.name for value in (self._values[-1], *self._values[5 :: self._int(3, 9)])}
        graph = helper.make_graph(
            self._nodes,
            "random",
            [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shape)],
            [helper.make_empty_tensor_value_info(name) for name in sorted(names)],
            self._constants,
        )
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])

    def _int(self, least: int, most: int) -> int:
        return int(self._random.integers(least, most + 1))

    def _pick(self, choices: Sequence[T]) -> T:
        return choices[self._int(0, len(choices) - 1)]

    def _constant(self, values: ArrayLike, dtype: type = np.int64) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def _weights(self, *shape: int, scale: float = 1, low: float = -1) -> str:
        return self._constant(self._random.uniform(low, 1, shape) * scale, np.float32)

    def _emit(self, op: str, inputs: Sequence[str], shape: Sequence[int], **given: Any) -> Value:
        name = f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(op, inputs, [name], **given))
        return Value(name, tuple(shape))

    def _resized(self, x: Value, axis: int, length: int) -> list[int]:
        return [length if index == axis else old for index, old in enumerate(x.shape, 1)]

    def _conv(self, x: Value) -> Value | None:
        if x.rank < 3:
            return None
        channels, *sides = x.shape
        groups = self._pick([1, 1, channels])
        outputs = groups * (self._int(1, 2) if groups > 1 else self._int(1, 20))
        side, stride, depth = self._pick([1, 3]), self._pick([1, 1, 2]), channels // groups
        kernel = [side] * len(sides)
        scale = math.sqrt(3 / depth / math.prod(kernel))
        inputs = [
            x.name,
            self._weights(outputs, depth, *kernel, scale=scale),
            self._weights(outputs),
        ]
        shape = [outputs, *(-(-length // stride) for length in sides)]
        window = {"pads": [side // 2] * 2 * len(sides), "strides": [stride] * len(sides)}
        return self._emit("Conv", inputs[: self._int(2, 3)], shape, group=groups, **window)

    def _normalize(self, x: Value) -> Value:
        statistics = [self._weights(x.shape[0], low=low) for low in (-1, -1, -1, 0.5)]
        return self._emit("BatchNormalization", [x.name, *statistics], x.shape)

    def _activate(self, x: Value) -> Value:
        op = self._pick(["Relu", "Relu", "Clip", "Sigmoid", "Tanh", "Erf", "Neg", "Identity"])
        bounds = [self._constant(bound, np.float32) for bound in (-0.5, 1) if op == "Clip"]
        return self._emit(op, [x.name, *bounds], x.shape)

    def _combine(self, x: Value) -> Value:
        peer = self._pick([value for value in self._values if value.shape == x.shape]).name
        narrow = [self._pick([1, length]) for length in x.shape][self._int(0, len(x.shape)) :]
        inputs = [x.name, self._pick([peer, self._weights(*narrow)])][:: self._pick([1, -1])]
        return self._emit(self._pick(["Add", "Add", "Mul", "Sub", "Max"]), inputs, x.shape)

    def _dense(self, x: Value) -> Value:
        depth, width = x.shape[-1], self._int(1, 35)
        weights = self._weights(depth, width, scale=math.sqrt(3 / depth))
        y = self._emit("MatMul", [x.name, weights], [*x.shape[:-1], width])
        return self._emit("Add", [y.name, self._weights(width)], y.shape) if self._int(0, 1) else y

    def _pool(self, x: Value) -> Value | None:
        if x.rank != 4:
            return None
        if self._int(0, 2) == 0:
            return self._emit("GlobalAveragePool", [x.name], [x.shape[0], 1, 1])
        op = self._pick(["MaxPool", "AveragePool"])
        return self._emit(op, [x.name], x.shape, kernel_shape=[3, 3], pads=[1] * 4)

    def _softmax(self, x: Value) -> Value:
        return self._emit("Softmax", [x.name], x.shape, axis=self._int(1, x.rank - 1))

    def _reduce(self, x: Value) -> Value:
        axis = self._int(1, x.rank - 1)
        op = self._pick(["ReduceMean", "ReduceMax"])
        return self._emit(op, [x.name, self._constant([axis])], self._resized(x, axis, 1))

    def _transpose(self, x: Value) -> Value:
        order = self._random.permutation(len(x.shape)).tolist()
        axes = [0, *(axis + 1 for axis in order)]
        return self._emit("Transpose", [x.name], [x.shape[axis] for axis in order], perm=axes)

    def _slice(self, x: Value) -> Value:
        axis, step = self._int(1, x.rank - 1), self._pick([1, 2, -1, -2])
        start, end = self._int(0, x.shape[axis - 1] - 1), step * 2**40
        length = len(range(x.shape[axis - 1])[start:end:step])
        bounds = [self._constant([value]) for value in (start, end, axis, step)]
        return self._emit("Slice", [x.name, *bounds], self._resized(x, axis, length))

    def _reshape(self, x: Value) -> Value:
        split = self._int(0, len(x.shape))
        parts = [math.prod(x.shape[:split]), math.prod(x.shape[split:])]
        shape = self._pick([parts, [parts[0], 1, parts[1]], [math.prod(parts)]])
        batch = self._emit("Shape", [x.name], [], end=1)
        target = self._emit("Concat", [batch.name, self._constant(shape)], [], axis=0)
        return self._emit("Reshape", [x.name, target.name], shape)

    def _concat(self, x: Value) -> Value:
        axis = self._int(1, x.rank - 1)
        peer = self._pick([value for value in self._values if value.shape == x.shape])
        shape = self._resized(x, axis, 2 * x.shape[axis - 1])
        return self._emit("Concat", [x.name, peer.name], shape, axis=axis)

    def _pad(self, x: Value) -> Value:
        axis = self._int(1, x.rank - 1)
        inputs = [x.name, self._constant([1, 2]), "", self._constant([axis])]
        shape = self._resized(x, axis, x.shape[axis - 1] + 3)
        return self._emit("Pad", inputs, shape, mode=self._pick(["constant", "edge"]))
