"""Files that PyTorch itself wrote, against PyTorch and ONNX Runtime."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tenon import Model, Runner
from tests.models import cache, compare, hub, samples
from tests.models.zoo import MODELS


@pytest.fixture(scope="module")
def folder():
    here, repository = Path(__file__).parent, "timm/resnet18.a1_in1k"
    scripts = (here / "python.sh", here / "export.py")

    def write(folder):
        folder.mkdir()
        np.save(folder / "input.npy", samples.imagenet_batch(5))
        weights = hub.download(repository, "model.safetensors")
        subprocess.run([*scripts, folder, weights], check=True)

    return cache.file("classifiers", (*scripts, hub.REVISIONS[repository]), write)


@pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2"])
def test_export(folder, name, exporter):
    path = folder / f"{name}.{exporter}.onnx"
    inputs, expected = {"input": np.load(folder / "input.npy")}, np.load(folder / f"{name}.npy")
    assert 1 < np.abs(expected).max() < 30
    runner = Runner(Model(path))
    outputs = runner.run_list(inputs)
    compare.assert_close(outputs, [expected])
    compare.assert_close(outputs, compare.onnx_runtime_outputs(path, inputs))
    heavy = [step for step in runner.steps() if compare.HEAVY & set(step.op.split("+"))]
    # A fused bottleneck is one step for up to three convolutions.
    parts = [part for step in heavy for part in step.op.split("+") if part in compare.HEAVY]
    assert len(parts) == {"resnet18": 21, "mobilenet_v2": 53}[name]
    assert [step for step in heavy if step.algorithm == "naive"] == []


def test_our_resnet_file_is_the_network_that_timm_runs(folder):
    inputs = {"input": np.load(folder / "input.npy")}
    outputs = compare.onnx_runtime_outputs(MODELS["resnet18"].path(), inputs)
    compare.assert_close(outputs, [np.load(folder / "resnet18.npy")])
