"""The forms in which weights are stored: f16, codes of 8 and 4 bits, and sparse."""

from collections.abc import Iterator, Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tests.tflite.cases.case import INT8, Case, drawn, integers, label, reals
from tests.tflite.writer import Array, Codes, File, Subgraph, options

KERNEL = (8, 1, 2, 4)


def _convolution(name: str, graph: Subgraph, stored: int, steps: Sequence[str]) -> Case:
    shape = graph.entry.tensors[stored].shape
    for step in steps:
        is_half = step == "DENSIFY" and "DEQUANTIZE" in steps
        stored = graph.op(step, [stored], kind="float16" if is_half else "float32", shape=shape)
    image = reals(1, 3, 5, shape[3])
    inputs = [graph.input("float32", image.shape), stored, graph.constant(reals(shape[0]))]
    graph.give(graph.op("CONV_2D", inputs, options("Conv2D", strideH=1, strideW=1)))
    return Case(name, graph.file, [[image]])


def _level(length: int, rows: Array | None = None, width: str = "Int32") -> object:
    """Dense, or else compressed to where `rows` are true."""
    level = schema.DimensionMetadataT()
    level.denseSize = length
    if rows is not None:
        level.format = schema.DimensionType.SPARSE_CSR
        level.arraySegmentsType = getattr(schema.SparseIndexVector, f"{width}Vector")
        level.arrayIndicesType = level.arraySegmentsType
        level.arraySegments, level.arrayIndices = (
            getattr(schema, f"{width}VectorT")() for _ in "ab"
        )
        level.arraySegments.values = [0, *np.cumsum(rows.sum(axis=1)).tolist()]
        level.arrayIndices.values = np.nonzero(rows)[1].tolist()
    return level


def _sparse(dtype: str, block: int, width: str) -> Case:
    """Blocks run along the output channels."""
    graph = File().main
    count, height, across, depth = KERNEL
    kept = integers(count // block * height * across, depth) > 0
    stored = graph.tensor(dtype, KERNEL)
    graph.set_data(stored, reals(kept.sum(), block).astype(dtype))
    graph.entry.tensors[stored].sparsity = sparsity = schema.SparsityParametersT()
    sparsity.dimMetadata = [
        _level(count // block),
        _level(height),
        _level(across),
        _level(depth, kept, width),
    ]
    if block > 1:
        sparsity.blockMap = [0]
        sparsity.dimMetadata.append(_level(block))
    sparsity.traversalOrder = list(range(len(sparsity.dimMetadata)))
    steps = ["DENSIFY", "DEQUANTIZE"][: 1 + (dtype == "float16")]
    return _convolution(label("sparse", dtype, block, width), graph, stored, steps)


def _four_bits() -> Case:
    graph = File().main
    nibbles = integers(4 * 6, low=-7, high=7).astype(np.uint8) & 15
    weights = graph.tensor(Codes("int4", [0.01, 0.02, 0.03, 0.04]), (4, 6))
    graph.set_data(weights, nibbles[::2] | nibbles[1::2] << 4)
    inputs = [graph.input(INT8, (3, 6)), weights, -1]
    graph.give(graph.op("FULLY_CONNECTED", inputs, options("FullyConnected"), INT8))
    return Case("4-bit weights", graph.file, [[drawn(INT8, 3, 6)]], codes=1)


def _dynamic_range(name: str, shape: Sequence[int], axis: int, settings: object) -> Case:
    """LiteRT rounds the activations to 8 bits, so these are ones that it holds exactly."""
    graph = File().main
    scales = reals(shape[axis], low=0.01, high=0.02).tolist()
    codes = integers(*shape, low=-127, high=127, dtype="int8")
    x = integers(*(1, 3, 3, shape[-1])[-len(shape) :], low=-127, high=127, dtype="float32")
    x.flat[:2] = -128 if len(shape) == 4 else -127, 127
    inputs = [
        graph.input("float32", x.shape),
        graph.constant(codes, Codes("int8", scales, axis=axis)),
    ]
    if len(shape) == 2:
        x[:, 0] = 127
    graph.give(graph.op(name, [*inputs, graph.constant(reals(shape[axis]))], settings))
    return Case(f"dynamic range {name}", graph.file, [[x]])


def cases() -> Iterator[Case]:
    for shape in (KERNEL, (64, 3, 3, 8)):
        graph = File().main
        half = graph.constant(reals(*shape).astype(np.float16))
        yield _convolution(label("f16 weights", shape), graph, half, ["DEQUANTIZE"])
    graph = File().main
    codes = graph.constant(drawn(INT8, *KERNEL), Codes("int8", [1, 2, 3, 4], axis=3))
    yield _convolution("dequantised weights", graph, codes, ["DEQUANTIZE"])
    for dtype, block, width in (
        ("float32", 1, "Int32"),
        ("float16", 4, "Uint8"),
        ("float32", 2, "Uint16"),
    ):
        yield _sparse(dtype, block, width)
    yield _four_bits()
    window = {"strideH": 1, "strideW": 1}
    yield _dynamic_range("FULLY_CONNECTED", (5, 8), 0, options("FullyConnected"))
    yield _dynamic_range("CONV_2D", KERNEL, 0, options("Conv2D", **window))
    depthwise = options("DepthwiseConv2D", depthMultiplier=1, **window)
    yield _dynamic_range("DEPTHWISE_CONV_2D", (1, 3, 3, 4), 3, depthwise)
