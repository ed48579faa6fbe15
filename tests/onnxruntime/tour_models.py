"""The small models of clients/src/bin/tour.rs."""

from pathlib import Path

import onnx
import onnx.parser
from onnx import numpy_helper

_HEADER = """<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1], producer_name: "tests",
  domain: "org.example", model_version: 7, doc_string: "é", metadata_props: ["labels": "a,b"]>"""
_GRAPHS = {
    "dense": """dense (float[batch, 3] x, float[2] bias)
        => (float[batch, 2] y, float[batch, 2] z)
        <float[3, 2] w = {1, 0, 1, 3, 2, -9}, float[2] bias = {1, 2}> {
      product = MatMul(x, w)  z = Add(product, bias)  y = Relu(z)
    }""",
    "sequences": """g (seq(float[n, 3]) list, float[m, 3] x) => (seq(float[?, 3]) longer) {
      longer = SequenceInsert(list, x)
    }""",
    "cache": """g (float[1, s, 32] q, float[1, s, 16] k, float[1, s, 16] v,
        float[1, 1, past, 16] past_key, float[1, 1, past, 16] past_value,
        int32[1] last, int32 total) => (float[1, s, 32] y,
        float[1, 1, now, 16] present_key, float[1, 1, now, 16] present_value) {
      y, present_key, present_value = com.microsoft.GroupQueryAttention
        <num_heads = 2, kv_num_heads = 1>(q, k, v, past_key, past_value, last, total)
    }""",
    "loop": """g (int64 trips) => (float[2] y) <float[2] x = {1, 2}, bool always = {1}> {
      y = Loop(trips, always, x) <body = b (int64 i, bool go, float[2] v)
        => (bool on, float[2] w) { on = Identity(go)  w = Neg(v) }>
    }""",
}


def write(folder: Path) -> None:
    for name, graph in _GRAPHS.items():
        onnx.save(onnx.parser.parse_model(_HEADER + graph), folder / f"{name}.onnx")
    model = onnx.load(folder / "dense.onnx")
    del model.graph.input[1]
    weights = model.graph.initializer[0]
    weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights), weights.name))
    (folder / "apart").mkdir()
    path = folder / "apart/external.onnx"
    onnx.save(model, path, save_as_external_data=True, location="weights.bin", size_threshold=0)
