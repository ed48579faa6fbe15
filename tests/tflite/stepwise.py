"""A .tflite file, one operator at a time."""

import copy
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tests.tflite.litert import LiteRT
from tests.tflite.writer import Array, packed

STATEFUL = {"CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"}


def single_steps(path: Path) -> Iterator[tuple[bytes, Any]]:
    """Each operator as a file of its own, with its graph, whose tensors keep their indices."""
    whole = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    main = whole.subgraphs[0]
    stateful = {getattr(schema.BuiltinOperator, name) for name in STATEFUL}
    for op in main.operators:
        if whole.operatorCodes[op.opcodeIndex].builtinCode in stateful:
            continue
        used = {main.tensors[index].buffer for index in op.inputs if index >= 0}
        part, graph = copy.copy(whole), copy.copy(main)
        part.buffers = [b if i in used else schema.BufferT() for i, b in enumerate(whole.buffers)]
        fed = [i for i in op.inputs if i >= 0 and part.buffers[main.tensors[i].buffer].data is None]
        graph.operators, graph.inputs, graph.outputs = [op], list(dict.fromkeys(fed)), op.outputs
        part.subgraphs, part.metadata, part.signatureDefs = [graph], None, None
        yield packed(part), graph


def _is_bare_convolution(options: Any) -> bool:
    return (
        isinstance(options, schema.Conv2DOptionsT)
        and options.padding == schema.Padding.VALID
        and options.fusedActivationFunction == schema.ActivationFunctionType.NONE
        and options.dilationHFactor == options.dilationWFactor == 1
    )


def _convolve_in_f64(options: Any, x: Array, weights: Array, bias: Array) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(x, weights.shape[1:3], axis=(1, 2))
    strided = windows[:, :: options.strideH, :: options.strideW].astype(np.float64)
    return np.asarray(np.einsum("nyxchw,ohwc->nyxo", strided, weights) + bias, np.float32)


class ExactFilterBanks:
    """LiteRT, except that convolutions without padding or activation are summed in f64."""

    def __init__(self, path: Path) -> None:
        self._main = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0).subgraphs[0]
        self._steps = list(single_steps(path))

    def run(self, inputs: Mapping[str, Array]) -> list[Array]:
        names = [tensor.name.decode() for tensor in self._main.tensors]
        values = {index: inputs[names[index]] for index in self._main.inputs}
        for file, graph in self._steps:
            step, (op,) = LiteRT(file), graph.operators
            outputs = step.run({names[index]: values[index] for index in graph.inputs})
            if _is_bare_convolution(op.builtinOptions):
                outputs = [_convolve_in_f64(op.builtinOptions, *map(step.tensor, op.inputs))]
            values.update(zip(graph.outputs, outputs, strict=True))
        return [values[index] for index in self._main.outputs]
