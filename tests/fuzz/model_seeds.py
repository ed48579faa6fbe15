"""Writes the model fuzzer's seeds to the folder that is named."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.parser

from tests.onnx.small_models import SmallModel, small_models

LARGEST = 16384

# What ONNX's own cases lack: functions, and the patterns that the passes fuse.
PATTERNS = """
<ir_version: 10, opset_import: ["": 21, "local": 1]>
patterns (float[n, 2, 4, 4] x) => (y, z, q)
  <float[2, 2, 1, 1] w = {1, 2, 3, 4}, float[2, 1, 3, 3] d = {1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9},
   float[2] c = {1, 2}, float[4] g = {1, 2, 3, 4}, int64[1] last = {-1}, float half = {0.5},
   float one = {1}, float two = {2}, float root = {1.4142135}, int8 zero = {0},
   int8[2, 2, 1, 1] codes = {1, 2, 3, 4}> {
  a = Conv(x, w, c)  b = BatchNormalization(a, c, c, c, c)  r = Relu(b)
  e = Conv<group = 2, pads = [1, 1, 1, 1]>(r, d)  f = Conv(e, w)  sum = Add(f, x)
  pool = GlobalAveragePool(sum)  gate = Sigmoid(pool)  gated = Mul(sum, gate)
  k = Transpose<perm = [0, 1, 3, 2]>(gated)  s = MatMul(gated, k)  t = Mul(s, half)
  p = Softmax(t)  v = MatMul(p, gated)
  mean = ReduceMean(v, last)  centred = Sub(v, mean)  square = Pow(centred, two)
  variance = ReduceMean(square, last)  padded = Add(variance, half)  deviation = Sqrt(padded)
  normal = Div(centred, deviation)  scaled = Mul(normal, g)  y = Add(scaled, g)
  over = Div(y, root)  erf = Erf(over)  plus = Add(erf, one)  times = Mul(y, plus)
  gelu = Mul(times, half)  z = local.Twice<slope = 0.5>(gelu)
  i = QuantizeLinear(x, half, zero)  j = DequantizeLinear(i, half, zero)
  u = DequantizeLinear(codes, half, zero)  o = Conv(j, u)  q = QuantizeLinear(o, half, zero)
}
<domain: "local", opset_import: ["": 21, "local": 1]>
Twice<slope>(x) => (y) { a = local.Once<s: float = @slope>(x)  y = local.Once(a) }
<domain: "local", opset_import: ["": 21]>
Once<s: float = 0.1>(x) => (y) { y = LeakyRelu<alpha: float = @s>(x) }
"""


def with_constants(small: SmallModel) -> Iterator[onnx.ModelProto]:
    """With all inputs constant but the first, and then with all, for packing and for folding."""
    model = small.model
    given = list(zip(model.graph.input, small.inputs, strict=False))
    for group in (given[1:], given[:1]):
        for port, value in group:
            if isinstance(value, np.ndarray):
                model.graph.initializer.append(onnx.numpy_helper.from_array(value, port.name))
        yield model


def main(folder: Path) -> None:
    onnx.save(onnx.parser.parse_model(PATTERNS), folder / "patterns")
    for small in small_models():
        for index, model in enumerate(with_constants(small)):
            if model.ByteSize() <= LARGEST:
                name = f"{small.name.replace('/', '_')}_{index}"
                (folder / name).write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
