"""One typical run of each real model, for benchmarks and profiles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tenon import Array
from tests.models import compare, exported, ocr, optimised, quantised, samples, speech
from tests.models.zoo import CLASSIFIERS, MODELS


@dataclass(frozen=True)
class Workload:
    path: Callable[[], Path]  # Downloads, builds or exports the file the first time.
    inputs: Callable[[], dict[str, Array]]
    exported: bool = False  # Making the file needs PyTorch.
    float_twin: str | None = None  # The f32 workload of an f16 or quantised one.
    convolutional: bool = False  # With one image in and one tensor out, which ncnn takes too.


def _photographs(count: int) -> dict[str, Array]:
    distinct = samples.imagenet_batch(min(count, len(samples.PHOTOGRAPHS)))
    return {"input": distinct[np.arange(count) % len(distinct)]}


def _gpt2_step() -> dict[str, Array]:
    """The 65th token, with the others in the cache."""
    tokens = np.array([exported.encode("distilgpt2", " ".join(samples.SENTENCES))[:65]])
    prompt = exported.gpt2_inputs(tokens[:, :-1])
    _, *past = compare.onnx_runtime_outputs(exported.path("distilgpt2"), prompt)
    return exported.gpt2_inputs(tokens[:, -1:], past)


def _whisper_step() -> dict[str, Array]:
    """The first token of a transcript."""
    encoder = exported.path("whisper_encoder")
    (states,) = compare.onnx_runtime_outputs(encoder, speech.whisper_inputs(1))
    return {"input_ids": np.array([exported.WHISPER_PROMPT]), "encoder_hidden_states": states}


def _export(name: str, inputs: Callable[[], dict[str, Array]], by: str = "dynamo") -> Workload:
    return Workload(partial(exported.path, name, by), inputs, exported=True)


def _batched(count: int, suffix: str) -> dict[str, Workload]:
    images, text = partial(_photographs, count), partial(samples.minilm_passages, count, 128)
    int8 = partial(quantised.classifier, "resnet50")
    rows = {
        name: Workload(entry.path, images, convolutional=count == 1)
        for name, entry in CLASSIFIERS.items()
    } | {
        "minilm_128": Workload(MODELS["minilm"].path, text),
        "vit": _export("vit", lambda: exported.vit_inputs(images()["input"])),
        "resnet50_int8": Workload(int8, images, float_twin=f"resnet50{suffix}"),
        "minilm_int8": Workload(quantised.minilm, text, float_twin=f"minilm_128{suffix}"),
    }
    return {name + suffix: workload for name, workload in rows.items()}


WORKLOADS: dict[str, Workload] = {
    **_batched(1, ""),
    "minilm_16": Workload(MODELS["minilm"].path, partial(samples.minilm_passages, 1, 16)),
    "minilm_512": Workload(MODELS["minilm"].path, partial(samples.minilm_passages, 1, 512)),
    "minilm_f16": Workload(
        lambda: optimised.halves(MODELS["minilm"].path()),
        partial(samples.minilm_passages, 1, 128),
        float_twin="minilm_128",
    ),
    "mobilenet_v2_int8": Workload(
        partial(quantised.classifier, "mobilenet_v2"),
        partial(_photographs, 1),
        float_twin="mobilenet_v2",
    ),
    "vit_torchscript": _export(
        "vit", lambda: exported.vit_inputs(samples.imagenet_batch(1)), by="torchscript"
    ),
    "detr": _export("detr", partial(exported.detr_inputs, 1, 640, 480)),
    "distilgpt2_step": _export("distilgpt2", _gpt2_step),
    "whisper_encoder": _export("whisper_encoder", partial(speech.whisper_inputs, 1)),
    "whisper_decoder": _export("whisper_decoder", _whisper_step),
    "ocr_detection": Workload(ocr.detector, partial(ocr.page_inputs, 768, 384), convolutional=True),
    "ocr_recognition": Workload(ocr.recogniser, partial(ocr.line_inputs, 1, 480)),
    "silero": Workload(
        speech.silero, lambda: speech.silero_inputs(speech.silero_chunks(1, 16000)[30], 16000)
    ),
    "piper": Workload(speech.piper, partial(speech.piper_inputs, 0)),
    **_batched(8, "_batch8"),
}
