"""Exports one of Hugging Face's transformers, with free dimensions. Runs under python.sh.

Usage: export_transformer.py MODEL EXPORTER SNAPSHOT_FOLDER OUTPUT_FILE
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import transformers

EXPORTERS: dict[str, dict[str, Any]] = {
    "torchscript": {"dynamo": False, "opset_version": 17},
    "dynamo": {"dynamo": True},
    "dynamo_opset23": {"dynamo": True, "opset_version": 23},  # Writes Attention nodes.
}


@dataclass(frozen=True)
class Export:
    model: torch.nn.Module
    run: Callable[..., Any]
    # An example and the names of its free axes. No example has a free axis of size 0 or 1, which
    # the exporters would take for fixed.
    inputs: dict[str, tuple[torch.Tensor, dict[int, str]]]
    outputs: list[str]


class Positional(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, export: Export) -> None:
        super().__init__()
        self.model, self.run = export.model, export.run

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.run(*inputs)


def tokens(length: int = 5, axis: str = "length") -> tuple[torch.Tensor, dict[int, str]]:
    return torch.ones(2, length, dtype=torch.int64), {0: "batch", 1: axis}


def causal_bias(length: int, past: int) -> torch.Tensor:
    """The library builds its own with vmap, which TorchScript cannot trace."""
    future = torch.arange(past + length) > torch.arange(length)[:, None] + past
    return torch.where(future, -torch.inf, 0.0)[None, None]


def vit(folder: str) -> Export:
    model = transformers.ViTForImageClassification.from_pretrained(folder)
    inputs = {"pixel_values": (torch.rand(2, 3, 224, 224), {0: "batch"})}
    return Export(model, lambda x: model(x).logits, inputs, ["logits"])


def detr(folder: str) -> Export:
    # The checkpoint holds the backbone too.
    model = transformers.DetrForObjectDetection.from_pretrained(
        folder, use_pretrained_backbone=False
    )
    inputs = {"pixel_values": (torch.rand(2, 3, 160, 224), {0: "batch", 2: "height", 3: "width"})}
    return Export(model, lambda x: model(x)[:2], inputs, ["logits", "pred_boxes"])


def minilm(folder: str) -> Export:
    model = transformers.BertModel.from_pretrained(folder, add_pooling_layer=False)
    inputs = {name: tokens() for name in ("input_ids", "attention_mask", "token_type_ids")}
    return Export(model, lambda *x: model(*x)[0], inputs, ["last_hidden_state"])


def distilgpt2(folder: str) -> Export:
    # Dynamo cannot prove to PyTorch's fused attention that the mask is as long as the keys.
    model = transformers.GPT2LMHeadModel.from_pretrained(folder, attn_implementation="eager")

    def run(ids: torch.Tensor, mask: torch.Tensor, positions: torch.Tensor, *past: Any) -> Any:
        cache = transformers.DynamicCache()
        for index in range(6):
            cache.update(past[2 * index], past[2 * index + 1], index)
        bias = causal_bias(ids.shape[1], past[0].shape[2])
        bias = bias.masked_fill(mask[:, None, None] == 0, torch.finfo(bias.dtype).min)
        logits = model(ids, cache, attention_mask=bias, position_ids=positions).logits
        return logits, *(x for layer in cache.layers for x in (layer.keys, layer.values))

    parts = [f"{layer}.{part}" for layer in range(6) for part in ("key", "value")]
    inputs = {"input_ids": tokens(), "attention_mask": tokens(8, "total"), "position_ids": tokens()}
    for part in parts:
        inputs[f"past_key_values.{part}"] = torch.rand(2, 12, 3, 64), {0: "batch", 2: "past"}
    return Export(model, run, inputs, ["logits", *(f"present.{part}" for part in parts)])


def whisper_encoder(folder: str) -> Export:
    model = transformers.WhisperModel.from_pretrained(folder).encoder
    inputs = {"input_features": (torch.rand(2, 80, 3000), {0: "batch"})}
    return Export(model, lambda x: model(x)[0], inputs, ["last_hidden_state"])


def whisper_decoder(folder: str) -> Export:
    model = transformers.WhisperForConditionalGeneration.from_pretrained(
        folder, attn_implementation="eager"
    )

    def run(ids: torch.Tensor, states: torch.Tensor) -> Any:
        bias = causal_bias(ids.shape[1], 0)
        return model.proj_out(model.model.decoder(ids, bias, states, use_cache=False)[0])

    inputs = {
        "input_ids": tokens(),
        "encoder_hidden_states": (torch.rand(2, 1500, 384), {0: "batch"}),
    }
    return Export(model, run, inputs, ["logits"])


def main(name: str, exporter: str, folder: str, path: str) -> None:
    models = (vit, detr, minilm, distilgpt2, whisper_encoder, whisper_decoder)
    export = {model.__name__: model for model in models}[name](folder)
    examples, axes = zip(*export.inputs.values(), strict=True)
    options = dict(EXPORTERS[exporter])
    if options["dynamo"]:
        options["dynamic_shapes"] = (axes,)
    else:
        options["dynamic_axes"] = dict(zip(export.inputs, axes, strict=True))
    with torch.no_grad():
        torch.onnx.export(
            Positional(export).eval(),
            examples,
            path,
            input_names=list(export.inputs),
            output_names=export.outputs,
            external_data=False,
            **options,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
