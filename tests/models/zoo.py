"""Writes the test models, ImageNet's labels and a photograph to a folder."""

import argparse
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import onnx

from tenon import Array
from tests.models import cache, efficientnet, hub, mobilenet, resnet, samples

BUILDERS = (
    "classifier.py",
    "efficientnet.py",
    "hub.py",
    "mobilenet.py",
    "resnet.py",
    "samples.py",
    "seeded.py",
    "zoo.py",
)


def _built(name: str, build: Callable[[], onnx.ModelProto]) -> Path:
    here = Path(__file__).resolve().parent
    sources = [*(here / source for source in BUILDERS), here / "../../tools/requirements/test.txt"]
    return cache.file(f"{name}.onnx", sources, lambda path: onnx.save(build(), path))


@dataclass(frozen=True)
class Entry:
    path: Callable[[], Path]  # Builds or downloads the file the first time.
    inputs: Callable[[int], dict[str, Array]]  # For a batch of that many differing samples.


def _classifier(name: str, build: Callable[[], onnx.ModelProto]) -> tuple[str, Entry]:
    return name, Entry(lambda: _built(name, build), lambda n: {"input": samples.imagenet_batch(n)})


CLASSIFIERS = dict(
    [
        _classifier("resnet18", lambda: resnet.build("timm/resnet18.a1_in1k")),
        _classifier("resnet50", lambda: resnet.build("timm/resnet50.a1_in1k")),
        _classifier("mobilenet_v2", mobilenet.build_v2),
        _classifier("mobilenet_v3_large", mobilenet.build_v3_large),
        _classifier("efficientnet_b0", efficientnet.build),
    ]
)
MODELS = CLASSIFIERS | {
    "minilm": Entry(
        lambda: hub.download(hub.MINILM, "onnx/model.onnx"), lambda n: samples.minilm_inputs(n, 128)
    )
}


def write_samples(folder: Path) -> None:
    (folder / "imagenet_labels.txt").write_text("\n".join([*samples.imagenet_labels(), ""]))
    samples.photograph("coffee.png").save(folder / "coffee.jpg", quality=92)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", action="append", choices=MODELS, help="by default, all")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    write_samples(arguments.folder)
    for name in arguments.model or MODELS:
        print(shutil.copyfile(MODELS[name].path(), arguments.folder / f"{name}.onnx"))


if __name__ == "__main__":
    main()
