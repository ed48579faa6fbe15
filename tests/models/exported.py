"""The transformers that PyTorch must export first, and their inputs.

Asking for a path installs PyTorch and exports the model, unless the file is already cached.
"""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from tenon import Array
from tests.models import cache, hub, samples

EXPORTERS = ("dynamo", "torchscript")
REPOSITORIES = {
    "vit": "google/vit-base-patch16-224",
    "detr": "facebook/detr-resnet-50",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "distilgpt2": "distilbert/distilgpt2",
    "whisper_encoder": hub.WHISPER,
    "whisper_decoder": hub.WHISPER,
}
# Start of transcript, English, transcribe, no timestamps.
WHISPER_PROMPT = (50258, 50259, 50359, 50363)
WHISPER_END = 50257


def path(name: str, exporter: str = "dynamo") -> Path:
    repository, folder = REPOSITORIES[name], Path(__file__).parent / "pytorch"
    scripts = (folder / "python.sh", folder / "export_transformer.py")

    def write(target: Path) -> None:
        hub.download(repository, "config.json")
        snapshot = hub.download(repository, "model.safetensors").parent
        subprocess.run([*scripts, name, exporter, snapshot, target], check=True)

    return cache.file(f"{name}.{exporter}.onnx", (*scripts, hub.REVISIONS[repository]), write)


def _tokenizer_file(name: str) -> str:
    return str(hub.download(REPOSITORIES[name], "tokenizer.json"))


def encode(name: str, text: str) -> list[int]:
    return list(Tokenizer.from_file(_tokenizer_file(name)).compile().encode(text).ids)


def decode(name: str, tokens: Sequence[int]) -> str:
    return str(Tokenizer.from_file(_tokenizer_file(name)).compile().decode(list(tokens)))


def detr_inputs(count: int, width: int, height: int) -> dict[str, Array]:
    images = [samples.photograph(name) for name in samples.PHOTOGRAPHS[:count]]
    pixels = np.stack([np.asarray(image.resize((width, height))) for image in images])
    pixels = (pixels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return {"pixel_values": np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32)}


def vit_inputs(imagenet_batch: Array) -> dict[str, Array]:
    """ViT takes pixels between -1 and 1."""
    pixels = imagenet_batch.transpose(0, 2, 3, 1) * (0.229, 0.224, 0.225) + (0.485, 0.456, 0.406)
    return {"pixel_values": np.ascontiguousarray(pixels.transpose(0, 3, 1, 2) * 2 - 1, np.float32)}


def gpt2_inputs(tokens: Array, past: Sequence[Array] = ()) -> dict[str, Array]:
    """`past` is the previous step's outputs after the logits. The first step has none."""
    batch, length = tokens.shape
    past = past or [np.zeros((batch, 12, 0, 64), np.float32)] * 12
    total = past[0].shape[2] + length
    names = [f"past_key_values.{layer}.{part}" for layer in range(6) for part in ("key", "value")]
    return {
        "input_ids": tokens,
        "attention_mask": np.ones((batch, total), np.int64),
        "position_ids": np.tile(np.arange(total - length, total), (batch, 1)),
        **dict(zip(names, past, strict=True)),
    }
