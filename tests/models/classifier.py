"""Writes an image classifier as ONNX, layer by layer, with the nodes that PyTorch would export."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper

from tenon import Array


class Classifier:
    """Maps "input", (batch, 3, 224, 224), to "logits". Methods take and return value names."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, op: str, *inputs: str | Array, **attributes: float | list[int]) -> str:
        name = f"{op}_{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(
            helper.make_node(op, names, [name], name, None, None, None, **attributes)
        )
        return name

    def conv(
        self, x: str, weights: Array, stride: int = 1, group: int = 1, bias: Array | None = None
    ) -> str:
        size = weights.shape[-1]
        window = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [stride] * 2}
        operands = [weights] if bias is None else [weights, bias]
        return self.node("Conv", x, *operands, group=group, **window)

    def pooled(self, x: str) -> str:
        return self.node("Flatten", self.node("GlobalAveragePool", x))

    def head(self, x: str, weights: Array, bias: Array) -> None:
        self.node("Gemm", self.pooled(x), weights, bias, transB=1)

    def model(self, more_outputs: Sequence[str] = ()) -> onnx.ModelProto:
        """The last node gives the logits."""
        self._nodes[-1].output[0] = "logits"
        f32 = onnx.TensorProto.FLOAT
        inputs = [helper.make_tensor_value_info("input", f32, ["batch", 3, 224, 224])]
        outputs = [helper.make_tensor_value_info("logits", f32, ["batch", 1000])]
        outputs += [helper.make_tensor_value_info(name, f32, None) for name in more_outputs]
        graph = helper.make_graph(self._nodes, "classifier", inputs, outputs, self._constants)
        return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])

    def _constant(self, value: Array) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(value.astype(np.float32), name))
        return name
