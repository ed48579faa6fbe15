"""Language models as optimum exports them, their f16 forms, and greedy decoding.

Asking for a path installs PyTorch and exports the model, unless the file is already cached.
"""

import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.transformers.float16 import convert_float_to_float16
from tokenizers import Tokenizer

from tests.models import cache, hub
from tests.python.arrays import Array

# The repository and the opset. Before opset 17, layer normalisation is spelled in primitives.
MODELS = {
    "distilgpt2": ("distilbert/distilgpt2", 14),
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", 18),
}

Engine = Callable[[Mapping[str, Array]], list[Array]]


def exported(name: str, dtype: str = "fp32") -> Path:
    """With "fp16", PyTorch's own half-precision model, which casts up around its sums."""
    (repository, opset), folder = MODELS[name], Path(__file__).parent / "pytorch"
    scripts = (folder / "python.sh", folder / "export_optimum.py")

    def write(target: Path) -> None:
        hub.download(repository, "config.json")
        snapshot = hub.download(repository, "model.safetensors").parent
        subprocess.run([*scripts, snapshot, str(opset), dtype, target], check=True)

    return cache.file(f"{name}.{dtype}.onnx", (*scripts, hub.REVISIONS[repository]), write)


def converted(name: str) -> Path:
    """The f32 export after ONNX Runtime's converter, which leaves no step in f32."""
    source = exported(name)

    def write(target: Path) -> None:
        onnx.save(convert_float_to_float16(onnx.load(source), keep_io_types=False), target)

    return cache.file(f"{name}.converted.onnx", (str(source),), write)


def with_roundings_kept(path: Path) -> Path:
    """ONNX Runtime drops a Cast to f16 before a node that it runs in f32, but for an Identity."""

    def write(target: Path) -> None:
        model = onnx.load(path)
        nodes = []
        for node in model.graph.node:
            nodes.append(node)
            if node.op_type == "Cast" and node.attribute[0].i == onnx.TensorProto.FLOAT16:
                output, node.output[0] = node.output[0], f"{node.output[0]}/rounded"
                nodes.append(onnx.helper.make_node("Identity", node.output, [output]))
        model.graph.ClearField("node")
        model.graph.node.extend(nodes)
        onnx.save(model, target)

    return cache.file(f"{path.stem}.kept.onnx", (str(path),), write)


def encode(name: str, text: str) -> list[int]:
    path = hub.download(MODELS[name][0], "tokenizer.json")
    return list(Tokenizer.from_file(str(path)).compile().encode(text).ids)


def empty_cache(path: Path) -> dict[str, Array]:
    """In the order of the outputs after the logits."""
    past: dict[str, Array] = {}
    for port in onnx.load(path).graph.input:
        if port.name.startswith("past_key_values"):
            tensor = port.type.tensor_type
            _, heads, _, size = (dim.dim_value for dim in tensor.shape.dim)
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
            past[port.name] = np.zeros((1, heads, 0, size), dtype)
    return past


def inputs(tokens: list[int], past: Mapping[str, Array]) -> dict[str, Array]:
    start = next(iter(past.values())).shape[2]
    return {
        "input_ids": np.array([tokens]),
        "attention_mask": np.ones((1, start + len(tokens)), np.int64),
        "position_ids": np.arange(start, start + len(tokens))[None],
        **past,
    }


def decode(engine: Engine, past: Mapping[str, Array], prompt: list[int], count: int) -> Array:
    """The logits that each greedy token came from. The engine carries its own cache."""
    steps, tokens = [], prompt
    for _ in range(count):
        logits, *present = engine(inputs(tokens, past))
        steps.append(logits[0, -1].astype(np.float32))
        tokens, past = [int(steps[-1].argmax())], dict(zip(past, present, strict=True))
    return np.stack(steps)
