"""Writes small .tflite files, with LiteRT's own classes for the schema."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Codes:
    """A quantised dtype."""

    dtype: str
    scale: float | Sequence[float]
    zero_point: int = 0
    axis: int = 0


Type = str | Codes
ABSENT = -1
_VERSIONS = {"BROADCAST_TO": 2, "TRANSPOSE_CONV": 4} | dict.fromkeys(
    ("Landmarks2TransformMatrix", "TransformLandmarks", "TransformTensorBilinear"), 2
)


def options(table: str, **fields: object) -> Any:
    """The options of a built-in operator, such as options("Softmax", beta=1)."""
    made = getattr(schema, f"{table}OptionsT")()
    for name, value in fields.items():
        assert hasattr(made, name), name
        setattr(made, name, value)
    return made


class Subgraph:
    """Tensors are known by their indices."""

    def __init__(self, file: "File") -> None:
        self.file = file
        self.index = len(file.model.subgraphs)
        self.entry = schema.SubGraphT()
        self.entry.tensors, self.entry.inputs, self.entry.operators = [], [], []
        self.entry.outputs = []
        file.model.subgraphs.append(self.entry)

    def tensor(self, kind: Type, shape: Sequence[int] = (), name: str | None = None) -> int:
        """A length of -1 is free."""
        entry = schema.TensorT()
        entry.name = f"t{len(self.entry.tensors)}" if name is None else name
        entry.shape = [abs(length) for length in shape]
        entry.shapeSignature = list(shape) if -1 in shape else None
        dtype = kind if isinstance(kind, str) else kind.dtype
        entry.type = getattr(schema.TensorType, dtype.upper())
        if isinstance(kind, Codes):
            entry.quantization = coding = schema.QuantizationParametersT()
            coding.scale = np.atleast_1d(kind.scale).tolist()
            coding.zeroPoint = [kind.zero_point] * len(coding.scale)
            coding.quantizedDimension = kind.axis
        self.entry.tensors.append(entry)
        return len(self.entry.tensors) - 1

    def input(self, kind: Type, shape: Sequence[int] = (), name: str | None = None) -> int:
        self.entry.inputs.append(index := self.tensor(kind, shape, name))
        return index

    def constant(self, value: ArrayLike, kind: Type | None = None) -> int:
        """Python's numbers have 32 bits."""
        array = narrowed(value)
        index = self.tensor(kind or array.dtype.name, array.shape)
        self.set_data(index, array)
        return index

    def set_data(self, tensor: int, data: Array) -> None:
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(data.tobytes(), np.uint8)
        self.entry.tensors[tensor].buffer = len(self.file.model.buffers)
        self.file.model.buffers.append(buffer)

    def variable(self, kind: Type, shape: Sequence[int]) -> int:
        index = self.tensor(kind, shape)
        self.entry.tensors[index].isVariable = True
        return index

    def add(
        self,
        name: str,
        inputs: Sequence[int],
        outputs: Sequence[int],
        settings: Any = None,
    ) -> Any:
        """A name that the schema lacks is a custom operator's, whose settings are bytes."""
        code, op = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.version = _VERSIONS.get(name, 1)
        table = type(settings).__name__.removesuffix("T")
        if code.builtinCode == schema.BuiltinOperator.CUSTOM:
            code.customCode, op.customOptions = name, list(settings or b"")
        elif hasattr(schema.BuiltinOptions, table):
            op.builtinOptions = settings
            op.builtinOptionsType = getattr(schema.BuiltinOptions, table)
        elif settings is not None:
            op.builtinOptions2 = settings
            op.builtinOptions2Type = getattr(schema.BuiltinOptions2, table)
        op.opcodeIndex = len(self.file.model.operatorCodes)
        op.inputs, op.outputs = list(inputs), list(outputs)
        self.file.model.operatorCodes.append(code)
        self.entry.operators.append(op)
        return op

    def op(
        self,
        name: str,
        inputs: Sequence[int],
        settings: Any = None,
        kind: Type = "float32",
        shape: Sequence[int] = (),
    ) -> int:
        """An operator with one output, which it returns."""
        output = self.tensor(kind, shape)
        self.add(name, inputs, [output], settings)
        return output

    def give(self, *outputs: int) -> "Subgraph":
        self.entry.outputs += outputs
        return self


class File:
    def __init__(self) -> None:
        self.model = schema.ModelT()
        self.model.version = 3
        self.model.subgraphs, self.model.operatorCodes = [], []
        self.model.buffers = [schema.BufferT()]
        self.main = Subgraph(self)

    def named(self, inputs: Sequence[Array]) -> Mapping[str, Array]:
        names = [self.main.entry.tensors[index].name for index in self.main.entry.inputs]
        return dict(zip(names, inputs, strict=True))

    def __bytes__(self) -> bytes:
        return packed(self.model)


def packed(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def narrowed(value: ArrayLike) -> Array:
    array = np.asarray(value)
    if isinstance(value, np.ndarray | np.generic) or array.dtype == bool:
        return array
    return array.astype(np.float32 if array.dtype.kind == "f" and array.size else np.int32)
