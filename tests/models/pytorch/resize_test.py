"""The torchvision rows of the settings table in docs/images.md, on a u8 photograph."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tenon import Backend
from tests.peers import frames

# The image's sides are prime, so that no nearest pixel hangs on how a position was rounded.
SIZES = [(223, 221), (61, 97), (777, 601), (701, 119)]
IMAGE = frames.photograph("astronaut.png")[:509, :503].copy()


@pytest.fixture(scope="module")
def resized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resized")
    np.save(folder / "image.npy", IMAGE)
    np.save(folder / "sizes.npy", SIZES)
    here = Path(__file__).parent
    subprocess.run([here / "python.sh", here / "resize.py", folder], check=True)
    return dict(np.load(folder / "resized.npz"))


@pytest.mark.parametrize("backend", [Backend.NAIVE, Backend.SIMD], ids=["naive", "simd"])
@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize(("mode", "antialias"), frames.TORCHVISION)
def test_torchvision(resized, backend, version, mode, antialias):
    settings = dict(frames.TORCHVISION[mode, antialias])
    if version == "v2":
        settings["round_passes"] = "columns_first"
    for size in SIZES:
        ours = frames.resize(backend, IMAGE, size, settings)
        theirs = resized[f"{version} {mode} {antialias} {size[0]}"]
        errors = np.abs(ours.astype(int) - theirs)
        if (version, mode) == ("v2", "bicubic"):
            # Its 16-bit weights miss some codes of the first pass, which overshoot then enlarges.
            assert errors.max() <= 2, size
            assert np.mean(errors == 2) < 1e-5, size
        else:
            assert errors.max() <= (0 if "nearest" in mode else 1), size
