"""Small models from nodes and arrays, and their results in Tenon and in ONNX Runtime."""

from collections.abc import Mapping, Sequence

import onnx
import onnxruntime
from onnx import helper, numpy_helper

from tenon import Array, Context, Model, Runner


def model_of(
    nodes: Sequence[onnx.NodeProto],
    inputs: Mapping[str, Array],
    constants: Mapping[str, Array],
    outputs: Sequence[str] = ("y",),
    opset: int = 21,
) -> onnx.ModelProto:
    ports = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in inputs.items()
    ]
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    tensors = [numpy_helper.from_array(x, name) for name, x in constants.items()]
    domains = {node.domain for node in nodes} - {""}
    opsets = [helper.make_opsetid("", opset), *(helper.make_opsetid(name, 1) for name in domains)]
    graph = helper.make_graph(nodes, "test", ports, results, tensors)
    return helper.make_model(graph, ir_version=10, opset_imports=opsets)


def runner_of(
    model: onnx.ModelProto, context: Context | None = None, *, passes: bool = True
) -> Runner:
    return Runner(Model(model.SerializeToString(), context, passes=passes))


def onnx_runtime_outputs(model: onnx.ModelProto, inputs: Mapping[str, Array]) -> list[Array]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs))
