"""Language models as optimum and genai's builder write them, and greedy decoding.

Asking for a path installs PyTorch and exports the model, unless the file is already cached.
"""

import json
import pydoc_data.topics
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.transformers.float16 import convert_float_to_float16
from tokenizers import Tokenizer

from tenon import Array
from tests.models import cache, compare, hub, speech

# The repository, optimum's task and the opset. Before opset 17, layer normalisation is spelled in
# primitives.
MODELS = {
    "distilgpt2": ("distilbert/distilgpt2", "text-generation", 14),
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", "text-generation", 18),
    "whisper": (hub.WHISPER, "automatic-speech-recognition", 18),
    "t5": ("google/flan-t5-small", "text2text-generation", 18),
}
DECODERS_ALONE = ("distilgpt2", "smollm2")
SCRIPTS = Path(__file__).parent / "pytorch"
AMONG_PEERS = (str(Path(__file__).parents[2] / "tools/python"), "--environment", "decoders", "-m")

Engine = Callable[[Mapping[str, Array]], list[Array]]


def snapshot(name: str) -> Path:
    """The folder of the model's weights, configuration and tokenizer."""
    repository = MODELS[name][0]
    for file in (
        "config.json",
        "generation_config.json",
        "tokenizer_config.json",
        "tokenizer.json",
    ):
        hub.download(repository, file)
    if name == "whisper":
        hub.download(repository, "preprocessor_config.json")
    return hub.download(repository, "model.safetensors").parent


def exported(name: str, dtype: str = "fp32", file: str = "model") -> Path:
    """With "fp16", PyTorch's own half-precision model, which casts up around its sums.

    An encoder-decoder has the files "encoder_model" and "decoder_model_merged".
    """
    repository, task, opset = MODELS[name]
    scripts = (SCRIPTS / "python.sh", SCRIPTS / "export_optimum.py")

    def write(target: Path) -> None:
        subprocess.run([*scripts, snapshot(name), task, str(opset), dtype, target], check=True)

    recipe = (*scripts, hub.REVISIONS[repository])
    return cache.file(f"{name}.{dtype}", recipe, write) / f"{file}.onnx"


def built(source: Path, precision: str, *options: str) -> Path:
    """What genai's builder makes of a snapshot: "fp32", "fp16", "int8" or "int4"."""
    script = SCRIPTS / "genai_builder.sh"

    def write(target: Path) -> None:
        folders: list[str | Path] = ["-i", source, "-o", target, "-c", target.parent / "scratch"]
        extra = ["--extra_options", *options] if options else []
        subprocess.run([script, *folders, "-p", precision, "-e", "cpu", *extra], check=True)

    return cache.file(f"genai.{precision}", (script, str(source), *options), write) / "model.onnx"


def seeded(name: str, config: Mapping[str, object]) -> Path:
    """A snapshot with SmolLM2's tokenizer, whose weights PyTorch draws for that configuration."""
    source, scripts = (
        snapshot("smollm2"),
        (SCRIPTS / "python.sh", SCRIPTS / "seed_language_model.py"),
    )

    def write(target: Path) -> None:
        subprocess.run([*scripts, json.dumps(config), target], check=True)
        for file in source.glob("tokenizer*.json"):
            shutil.copyfile(file, target / file.name)

    return cache.file(name, (*scripts, json.dumps(config)), write)


def billion() -> Path:
    """A Llama of 1.1 billion weights, whose heads are 128 wide."""
    sizes = {"hidden_size": 2048, "intermediate_size": 5632, "num_hidden_layers": 22}
    heads = {"num_attention_heads": 16, "num_key_value_heads": 4}
    return seeded("billion", {"model_type": "llama", "tie_word_embeddings": True, **sizes, **heads})


def as_gguf(source: Path) -> Path:
    def write(target: Path) -> None:
        subprocess.run([*AMONG_PEERS, "tests.models.write_gguf", source, target], check=True)

    return cache.file("q4_0.gguf", (Path(__file__).with_name("write_gguf.py"), str(source)), write)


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


def prose(name: str, count: int) -> list[int]:
    """The first tokens of some chapters of Python's reference manual."""
    topics = pydoc_data.topics.topics
    text = " ".join(topics[topic] for topic in ("execmodel", "objects", "exceptions", "types"))
    return encode(name, " ".join(text.split()))[:count]


def encoded_speech(count: int) -> Array:
    """What Whisper's encoder makes of so many utterances."""
    encoder = exported("whisper", file="encoder_model")
    return compare.onnx_runtime_outputs(encoder, speech.whisper_inputs(count))[0]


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
