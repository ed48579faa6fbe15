"""Real inputs: scikit-image's photographs, and tokenised sentences."""

import importlib.metadata
import json
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Padding, Tokenizer, Truncation

from tenon import Array
from tests.models import hub

PHOTOGRAPHS = ("coffee.png", "chelsea.png", "motorcycle_left.png", "rocket.jpg", "astronaut.png")
SENTENCES = (
    "A tenon fits into a mortise to join two pieces of wood.",
    "It rained.",
    "The ferry to the island leaves at 7:45, unless the harbour is closed by fog, in which case"
    " passengers are taken by bus to the next port along the coast.",
    "How many threads should a small convolution use?",
    "She planted tomatoes, basil and courgettes along the southern wall.",
)


def photograph(name: str) -> Image.Image:
    path = importlib.metadata.distribution("scikit-image").locate_file(f"skimage/data/{name}")
    with Image.open(Path(str(path))) as image:
        return image.convert("RGB")


def imagenet_batch(count: int) -> Array:
    """The centres of the first `count` photographs, normalised, as (count, 3, 224, 224)."""
    crops = []
    for image in (photograph(PHOTOGRAPHS[index]) for index in range(count)):
        half, x, y = min(image.size) * 224 / 256 / 2, image.width / 2, image.height / 2
        box = (x - half, y - half, x + half, y + half)
        crops.append(np.asarray(image.resize((224, 224), Image.Resampling.BILINEAR, box)))
    pixels = (np.stack(crops) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32)


def imagenet_labels() -> list[str]:
    config = json.loads(hub.download("google/vit-base-patch16-224", "config.json").read_text())
    return [config["id2label"][str(index)] for index in range(1000)]


def minilm_inputs(count: int, length: int) -> dict[str, Array]:
    """The first `count` sentences, each padded or cut to `length` tokens."""
    return _tokenise([SENTENCES[index] for index in range(count)], length)


def minilm_passages(count: int, length: int) -> dict[str, Array]:
    """Texts that fill all `length` tokens, so that no engine can skip padding."""
    sentences = SENTENCES * length
    return _tokenise([" ".join(sentences[i : i + length]) for i in range(count)], length)


def _tokenise(texts: list[str], length: int) -> dict[str, Array]:
    tokenizer = Tokenizer.from_file(str(hub.download(hub.MINILM, "tokenizer.json"))).compile()
    rows = tokenizer.encode_batch(
        texts, padding=Padding(length=length), truncation=Truncation(length)
    )
    return {
        "input_ids": np.array([row.ids for row in rows], np.int64),
        "attention_mask": np.array([row.attention_mask for row in rows], np.int64),
        "token_type_ids": np.array([row.type_ids for row in rows], np.int64),
    }
