"""One node as some exporter writes it, and how its results are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from onnx import helper

from tenon import Array
from tests.onnx.graphs import model_of, runner_of

_GENERATOR = np.random.default_rng(0)


def noise(*shape: int) -> Array:
    return _GENERATOR.normal(size=shape).astype(np.float32)


def positive(*shape: int) -> Array:
    return _GENERATOR.uniform(0.5, 1.5, shape).astype(np.float32)


def floats(*values: float) -> Array:
    return np.array(values, np.float32)


def ints(*values: int) -> Array:
    return np.array(values, np.int64)


@dataclass(frozen=True)
class Form:
    model: onnx.ModelProto
    inputs: dict[str, Array]

    def __str__(self) -> str:
        node = self.model.graph.node[-1]
        words = [node.op_type, self.model.opset_import[0].version]
        return "-".join(map(str, [*words, *(attribute.name for attribute in node.attribute)]))

    def run(self, *, passes: bool = True) -> list[Array]:
        return runner_of(self.model, passes=passes).run_list(self.inputs)

    def in_onnx_runtime(self) -> list[Array]:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        session = onnxruntime.InferenceSession(self.model.SerializeToString(), options)
        return list(session.run(None, self.inputs))

    def expect(self, expected: Sequence[Array]) -> None:
        for passes in (False, True):
            for actual, wanted in zip(self.run(passes=passes), expected, strict=True):
                assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape)
                if wanted.dtype.kind in "biu":
                    np.testing.assert_array_equal(actual, wanted)
                else:
                    tolerance = 2e-3 if wanted.dtype == np.float16 else 1e-5
                    np.testing.assert_allclose(actual, wanted, rtol=tolerance, atol=tolerance)

    def expect_as_onnx_runtime(self) -> None:
        self.expect(self.in_onnx_runtime())


def form(
    op: str,
    opset: int,
    *inputs: Array | None,
    outputs: int | Sequence[str] = 1,
    **attributes: Any,
) -> Form:
    """An attribute that is an empty list is one of ints."""
    names = ["" if x is None else f"x{index}" for index, x in enumerate(inputs)]
    results = [f"y{index}" for index in range(outputs)] if isinstance(outputs, int) else outputs
    node = helper.make_node(op, names, results)
    for name, value in attributes.items():
        kind = onnx.AttributeProto.INTS if isinstance(value, list) and not value else None
        node.attribute.append(helper.make_attribute(name, value, attr_type=kind))
    feeds = {name: x for name, x in zip(names, inputs, strict=True) if x is not None}
    model = model_of([node], feeds, {}, list(filter(None, results)), opset)
    # ONNX's shape inference is stricter than ONNX Runtime's kernels, and few files give it shapes.
    for port in model.graph.input:
        port.type.tensor_type.ClearField("shape")
    return Form(model, feeds)


def parsed(text: str, opset: int, **inputs: Array) -> Form:
    """A graph, and any functions of the domain "local", in ONNX's text format."""
    header = f'<ir_version: 10, opset_import: ["": {opset}, "local": 1]>'
    return Form(onnx.parser.parse_model(header + text), inputs)
