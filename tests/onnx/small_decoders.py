"""A language model of two layers, with its cache in each of the forms that exporters write."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from onnxruntime.transformers.float16 import convert_float_to_float16

from tenon import Array
from tests.onnx.microsoft import Graph

FORMS = ("group_query", "sliding", "attention", "concat")
VOCABULARY, HEADS, KEY_HEADS, SIZE, LAYERS, WINDOW = 2304, 4, 2, 16, 2, 37
WIDTH = HEADS * SIZE
ANGLES = np.outer(np.arange(512), 100.0 ** -np.linspace(0, 1, SIZE // 2))
COSINES, SINES = np.cos(ANGLES).astype(np.float32), np.sin(ANGLES).astype(np.float32)


def _ints(*values: int) -> Array:
    return np.array(values, np.int64)


def _port(name: str, dtype: int, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, dtype, shape)


class _Decoder(Graph):
    def __init__(self, form: str, four_bits: bool) -> None:
        super().__init__()
        self.form, self.four_bits, self.random = form, four_bits, np.random.default_rng(0)

    def weights(self, *shape: int) -> Array:
        return self.random.uniform(-0.25, 0.25, shape).astype(np.float32)

    def matrix(self, depth: int, columns: int) -> list[str]:
        if not self.four_bits:
            return [self._name(self.weights(depth, columns))]
        codes = self.random.integers(0, 256, (columns, depth // 32, 16), np.uint8)
        return [self._name(codes), self._name(self.weights(columns, depth // 32) / 4)]

    def times(self, x: str, matrix: list[str]) -> str:
        if not self.four_bits:
            return self.op("MatMul", x, *matrix)
        columns, blocks, _ = self.constants[matrix[0]].shape
        sizes = {"K": 32 * blocks, "N": columns, "block_size": 32}
        return self.op(".MatMulNBits", x, *matrix, accuracy_level=4, **sizes)

    def embedded(self, head: list[str]) -> str:
        if not self.four_bits:
            return self.op("Gather", self.op("Transpose", *head), "input_ids")
        table = self.op("Reshape", head[0], _ints(len(self.constants[head[0]]), WIDTH // 2))
        return self.op(".GatherBlockQuantized", table, "input_ids", head[1], block_size=32)

    def normalized(self, x: str) -> str:
        mean = self.op("ReduceMean", self.op("Pow", x, np.float32(2)), _ints(-1))
        root = self.op("Sqrt", self.op("Add", mean, np.float32(1e-5)))
        unit = self.op("Mul", x, self.op("Div", np.float32(1), root))
        return self.op("Mul", 1 + self.weights(WIDTH), unit)

    def length(self, x: str, axis: int) -> str:
        return self.op(
            "Unsqueeze", self.op("Gather", self.op("Shape", x), np.int64(axis)), _ints(0)
        )

    def heads(self, x: str, count: int) -> str:
        split = self.op(
            "Reshape", self.times(x, self.matrix(WIDTH, count * SIZE)), _ints(0, 0, count, SIZE)
        )
        return self.op("Transpose", split, perm=[0, 2, 1, 3])

    def rotated(self, x: str) -> str:
        cosines, sines = (
            self.op("Unsqueeze", self.op("Gather", np.tile(table, 2), "position_ids"), _ints(1))
            for table in (COSINES, SINES)
        )
        first = self.op("Slice", x, _ints(0), _ints(SIZE // 2), _ints(3))
        second = self.op("Slice", x, _ints(SIZE // 2), _ints(2**63 - 1), _ints(3))
        turned = self.op("Concat", self.op("Neg", second), first, axis=-1)
        return self.op("Add", self.op("Mul", x, cosines), self.op("Mul", turned, sines))

    def repeated(self, x: str) -> str:
        batch, heads, length, size = (self.length(x, axis) for axis in range(4))
        count = _ints(HEADS // KEY_HEADS)
        target = self.op("Concat", batch, heads, count, length, size, axis=0)
        expanded = self.op("Expand", self.op("Unsqueeze", x, _ints(2)), target)
        merged = self.op("Concat", batch, self.op("Mul", heads, count), length, size, axis=0)
        return self.op("Reshape", expanded, merged)

    def spelled_out(self, q: str, k: str, v: str) -> str:
        k, v = self.repeated(k), self.repeated(v)
        count = self.op("Squeeze", self.length(k, 2))
        keys = self.op("Range", np.int64(0), count, np.int64(1))
        sees = self.op("LessOrEqual", keys, self.op("Unsqueeze", "position_ids", _ints(1, 3)))
        mask = self.op("Where", sees, np.float32(0), np.float32(-np.inf))
        products = self.op("MatMul", q, self.op("Transpose", k, perm=[0, 1, 3, 2]))
        scores = self.op("Add", self.op("Mul", products, np.float32(SIZE**-0.5)), mask)
        return self.op("MatMul", self.op("Softmax", scores, axis=-1), v)

    def group_query(self, x: str, past: list[str]) -> list[str]:
        counts = self.op("ReduceSum", "attention_mask", _ints(1), keepdims=0)
        last = self.op("Cast", self.op("Sub", counts, _ints(1)), to=TensorProto.INT32)
        total = self.op("Cast", self.length("attention_mask", 1), to=TensorProto.INT32)
        packed = self.times(x, self.matrix(WIDTH, (HEADS + 2 * KEY_HEADS) * SIZE))
        settings = {"num_heads": HEADS, "kv_num_heads": KEY_HEADS, "do_rotary": 1}
        if self.form in ("sliding", "windowed"):
            settings |= {
                "local_window_size": WINDOW,
                "sliding_window_cache": int(self.form == "sliding"),
            }
        operands = (packed, None, None, *past, last, total, COSINES, SINES)
        return self.many(3, ".GroupQueryAttention", *operands, **settings)

    def attended(self, x: str, past: list[str]) -> list[str]:
        """The result, the present keys and the present values."""
        if self.form not in ("attention", "concat"):
            return self.group_query(x, past)
        q, k, v = (self.heads(x, count) for count in (HEADS, KEY_HEADS, KEY_HEADS))
        q, k = self.rotated(q), self.rotated(k)
        if self.form == "attention":
            y, k, v = self.many(3, "Attention", q, k, v, None, *past, is_causal=1)
        else:
            k, v = self.op("Concat", past[0], k, axis=-2), self.op("Concat", past[1], v, axis=-2)
            y = self.spelled_out(q, k, v)
        return [
            self.op("Reshape", self.op("Transpose", y, perm=[0, 2, 1, 3]), _ints(0, 0, WIDTH)),
            k,
            v,
        ]

    def rename(self, old: str, new: str) -> None:
        for node in self.nodes:
            for names in (node.input, node.output):
                names[:] = [new if name == old else name for name in names]


def write(folder: Path, form: str, *, halves: bool = False, four_bits: bool = False) -> Path:
    """One of FORMS, or "windowed", which is "sliding" with an ordinary cache. The head is tied."""
    g, vocabulary = _Decoder(form, four_bits), VOCABULARY * (4 if four_bits else 1)
    head = g.matrix(WIDTH, vocabulary)
    x = g.embedded(head)
    by_token = (
        "input_ids",
        "position_ids" if form in ("attention", "concat") else "attention_mask",
    )
    inputs = [_port(name, TensorProto.INT64, "batch", f"{name}_length") for name in by_token]
    outputs = [_port("logits", TensorProto.FLOAT, "batch", "input_ids_length", vocabulary)]
    for layer in range(LAYERS):
        names = [f"{layer}.key", f"{layer}.value"]
        y, *presents = g.attended(g.normalized(x), [f"past_key_values.{name}" for name in names])
        for name, present in zip(names, presents, strict=True):
            g.rename(present, f"present.{name}")
            inputs.append(
                _port(
                    f"past_key_values.{name}", TensorProto.FLOAT, "batch", KEY_HEADS, "past", SIZE
                )
            )
            outputs.append(
                _port(f"present.{name}", TensorProto.FLOAT, "batch", KEY_HEADS, "total", SIZE)
            )
        x = g.op("Add", x, g.times(y, g.matrix(WIDTH, WIDTH)))
    g.rename(g.times(g.normalized(x), head), "logits")
    model = g.model([])
    model.opset_import[0].version = 23
    model.graph.input.extend(inputs)
    model.graph.output.extend(outputs)
    if halves:
        model = convert_float_to_float16(
            model, keep_io_types=False, disable_shape_infer=True, op_block_list=[]
        )
    onnx.save(model, path := folder / f"{form}{'.f16' * halves}.onnx")
    return path
