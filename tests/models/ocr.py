"""PP-OCR's text detector and recogniser, and a photographed page for them to read."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

from tenon import Array
from tests.models import samples, wheels

# Left, top, right and bottom of the page's first lines.
LINES = ((2, 8, 298, 38), (2, 46, 382, 67), (2, 64, 382, 85))


def detector() -> Path:
    return wheels.extract(wheels.RAPIDOCR, "rapidocr/models/PP-OCRv6_det_small.onnx")


def recogniser() -> Path:
    return wheels.extract(wheels.RAPIDOCR, "rapidocr/models/PP-OCRv6_rec_small.onnx")


def _inputs(images: Sequence[Image.Image], width: int, height: int) -> dict[str, Array]:
    pixels = np.stack([np.asarray(image.resize((width, height))) for image in images])
    return {"x": np.ascontiguousarray(pixels.transpose(0, 3, 1, 2) / 127.5 - 1, np.float32)}


def page_inputs(width: int, height: int) -> dict[str, Array]:
    """The sides must be multiples of 32."""
    return _inputs([samples.photograph("page.png")], width, height)


def line_inputs(count: int, width: int) -> dict[str, Array]:
    page = samples.photograph("page.png")
    return _inputs([page.crop(box) for box in LINES[:count]], width, 48)


def read(probabilities: Array) -> list[str]:
    """Greedy CTC decoding, with the alphabet that the model carries. Class 0 is the blank."""
    metadata = {entry.key: entry.value for entry in onnx.load(recogniser()).metadata_props}
    alphabet = ["", *metadata["character"].splitlines(), " "]
    return [
        "".join(alphabet[index] for index, _ in itertools.groupby(line)).strip()
        for line in probabilities.argmax(axis=-1)
    ]
