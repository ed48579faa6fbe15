"""Exports an architecture with seeded weights, for its example's shape. Runs under python.sh.

Usage: export_architecture.py FAMILY_FILE NAME EXPORTER EXAMPLES OUTPUT_FILE. The family's file has
a function of that name, and EXAMPLES is a batch of inputs, as .npy, that gives batch statistics.
"""

import runpy
import sys
from typing import Any

import numpy as np
import torch
from torch import nn

EXPORTERS: dict[str, dict[str, Any]] = {
    "torchscript": {"dynamo": False, "opset_version": 17},
    "dynamo": {"dynamo": True},
}


class Tensors(nn.Module):  # type: ignore[misc]
    """Gives a tuple of tensors, where a library gives a dictionary or a list of them."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: torch.Tensor) -> Any:
        y = self.model(x)
        if isinstance(y, list):  # A detector's, for each image.
            return y[0]["boxes"], y[0]["scores"], y[0]["labels"]
        return next(iter(y.values())) if isinstance(y, dict) else y


def as_if_trained(model: nn.Module, examples: torch.Tensor) -> None:
    """Fresh scales and biases are all alike, and an exporter or an engine could drop them."""
    for name, parameter in model.named_parameters():
        if parameter.min() == parameter.max():
            is_scale = parameter.squeeze().ndim <= 1 and "bias" not in name
            parameter.uniform_(*((0.5, 1.5) if is_scale else (-0.1, 0.1)))
    model.eval()
    kinds = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)
    norms = [layer for layer in model.modules() if isinstance(layer, kinds)]
    for layer in norms:
        # With most units active, the network does not magnify rounding errors layer by layer.
        layer.bias.normal_(1.0, 0.5)
        layer.momentum = 1.0
        layer.train()
    if norms:
        model(examples)
    for layer in norms:
        # A few examples may barely differ in a channel.
        layer.running_var.add_(0.1 * layer.running_var.mean())
    model.eval()


def main(family: str, name: str, exporter: str, examples_file: str, path: str) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    examples = torch.from_numpy(np.load(examples_file))
    model = Tensors(runpy.run_path(family)[name]())
    with torch.no_grad():
        as_if_trained(model, examples)
        options = {"input_names": ["input"], "external_data": False, **EXPORTERS[exporter]}
        torch.onnx.export(model, (examples[:1],), path, **options)


if __name__ == "__main__":
    main(*sys.argv[1:])
