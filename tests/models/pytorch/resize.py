"""Resizes FOLDER/image.npy with torchvision, in each way that resize_test.py compares."""

import itertools
import sys
from pathlib import Path

import numpy as np
import torch
from torchvision.transforms import InterpolationMode, functional
from torchvision.transforms.v2 import functional as functional_v2


def main(folder: Path) -> None:
    image = torch.from_numpy(np.load(folder / "image.npy")).permute(2, 0, 1)
    modes = ("nearest", "nearest-exact", "bilinear", "bicubic")
    versions = {"v1": functional.resize, "v2": functional_v2.resize}
    results = {}
    for mode, antialias, version in itertools.product(modes, (False, True), versions):
        for width, height in np.load(folder / "sizes.npy").tolist():
            resized = versions[version](
                image, [height, width], InterpolationMode(mode), antialias=antialias
            )
            results[f"{version} {mode} {antialias} {width}"] = resized.permute(1, 2, 0).numpy()
    np.savez(folder / "resized.npz", **results)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
