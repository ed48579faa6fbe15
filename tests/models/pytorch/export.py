"""Exports classifiers with both of PyTorch's exporters. Runs under python.sh.

Usage: export.py FOLDER RESNET18_WEIGHTS. Reads FOLDER/input.npy, and writes MODEL.EXPORTER.onnx
and PyTorch's own output, MODEL.npy, beside it.
"""

import sys
from pathlib import Path

import numpy as np
import timm
import torch
import torchvision


def calibrated_mobilenet(photographs: torch.Tensor) -> torch.nn.Module:
    """Seeded, with the batch statistics that keep its outputs from vanishing."""
    torch.manual_seed(0)
    model = torchvision.models.mobilenet_v2()
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            torch.nn.init.uniform_(layer.weight, 0.5, 1.5)
            torch.nn.init.normal_(layer.bias, 1.0, 0.5)
    torch.nn.init.normal_(model.classifier[1].weight, 0, 1280**-0.5)
    model.train()(photographs)
    return model


def main() -> None:
    folder, weights = Path(sys.argv[1]), sys.argv[2]
    photographs = torch.from_numpy(np.load(folder / "input.npy"))
    models = {
        "resnet18": timm.create_model("resnet18", checkpoint_path=weights),
        "mobilenet_v2": calibrated_mobilenet(photographs),
    }
    exporters = {
        "dynamo": {"dynamo": True, "dynamic_shapes": ({0: torch.export.Dim("batch")},)},
        "torchscript": {"dynamo": False, "dynamic_axes": {"input": {0: "batch"}}},
    }
    for name, model in models.items():
        np.save(folder / f"{name}.npy", model.eval()(photographs).detach().numpy())
        for exporter, options in exporters.items():
            path = folder / f"{name}.{exporter}.onnx"
            # onnxscript 0.5 names a folded bias after the convolution's input, so ResNet's
            # shortcuts would get their neighbours' biases.
            optimize = name != "resnet18"
            example = (photographs[:2],)
            torch.onnx.export(
                model, example, path, input_names=["input"], optimize=optimize, **options
            )


if __name__ == "__main__":
    main()
