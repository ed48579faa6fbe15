"""Architectures of many kinds, to show whether speed is general. Nearly all have seeded weights.

Asking for a path installs PyTorch and exports the model, unless the file is already cached. Those
that are held out are never profiled or tuned for: they stand for the model that a user brings.
"""

import enum
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tenon import Array
from tests.models import cache, kokoro, optimised, samples, speech
from tests.models.zoo import CLASSIFIERS

EXAMPLES = 4  # The inputs that give batch statistics. The first is the one that is timed.


class Output(enum.Enum):
    TENSORS = enum.auto()
    DETECTIONS = enum.auto()  # Boxes, scores and labels, in an order that a last place can change.
    SPEECH = enum.auto()  # A waveform of which only the spectra are repeatable.


@dataclass(frozen=True)
class Architecture:
    path: Callable[[], Path]
    inputs: Callable[[], dict[str, Array]]
    float_twin: Callable[[], Path] | None = None  # The f32 file of an f16 or int8 one.
    output: Output = Output.TENSORS
    held_out: bool = False


def _pixels(height: int, width: int) -> Array:
    """From 0 to 1."""
    images = (samples.photograph(name) for name in samples.PHOTOGRAPHS[:EXAMPLES])
    pixels = np.stack([np.asarray(image.resize((width, height))) for image in images])
    return np.ascontiguousarray(pixels.transpose(0, 3, 1, 2) / 255, np.float32)


def _images(height: int = 224, width: int | None = None) -> Callable[[], Array]:
    return lambda: _pixels(height, width or height) * 4 - 2


def _clips() -> Array:
    """Eight frames that pan across each photograph."""
    wide = _images(64, 92)()
    return np.stack([wide[..., 4 * frame : 4 * frame + 64] for frame in range(8)], 2)


def _tokens() -> Array:
    return samples.minilm_passages(EXAMPLES, 128)["input_ids"]


def _sounds() -> Array:
    """A second of speech each, at 16 kHz."""
    speaking = speech.recording(0, 16000, 5)
    return np.stack([speaking[4000 * index :][:16000] for index in range(1, EXAMPLES + 1)])


def _spectrograms() -> Array:
    """Fifty frames of 80 bands."""
    frames = np.abs(np.fft.rfft(_sounds().reshape(EXAMPLES, 50, 320)))
    return np.log10(frames[..., :80] + 1e-3).astype(np.float32)


def _export(family: str, name: str, examples: Callable[[], Array], exporter: str) -> Path:
    folder = Path(__file__).parent / "pytorch"
    scripts = (
        folder / "python.sh",
        folder / "export_architecture.py",
        folder / "architectures" / f"{family}.py",
    )
    batch = examples()

    def write(target: Path) -> None:
        np.save(file := target.with_name("examples.npy"), batch)
        subprocess.run([*scripts, name, exporter, file, target], check=True)

    return cache.file(f"{name}.{exporter}.onnx", (*scripts, str(batch.shape)), write)


def _seeded(
    source: str, examples: Callable[[], Array], exporter: str = "torchscript"
) -> Architecture:
    """`source` is a file of pytorch/architectures, a dot, and the function in it."""
    family, name = source.split(".")
    return Architecture(
        partial(_export, family, name, examples, exporter),
        lambda: {"input": examples()[:1]},
        output=Output.DETECTIONS if family == "detectors" else Output.TENSORS,
    )


def _narrowed(original: Architecture, convert: Callable[[Path], Path]) -> Architecture:
    return replace(original, path=lambda: convert(original.path()), float_twin=original.path)


def _static_int8(source: Path) -> Path:
    def calibration() -> list[dict[str, Array]]:
        return [{"input": image[None, ..., ::-1].copy()} for image in _images()()]

    return optimised.whole(source, calibration)


_DYNAMIC_INT8 = partial(optimised.dynamic, weights="QUInt8")
_MOBILENET_V2 = Architecture(
    CLASSIFIERS["mobilenet_v2"].path, lambda: {"input": samples.imagenet_batch(1)}
)

_STUDIED = {
    "densenet121": _seeded("classifiers.densenet121", _images()),
    "inception_v3": _seeded("classifiers.inception_v3", _images(299)),
    "regnet_y": _seeded("classifiers.regnet_y", _images()),
    "shufflenet_v2": _seeded("classifiers.shufflenet_v2", _images()),
    "squeezenet": _seeded("classifiers.squeezenet", _images(), "dynamo"),
    "convnext_tiny": _seeded("classifiers.convnext_tiny", _images(), "dynamo"),
    "swin_t": _seeded("classifiers.swin_t", _images()),
    "mobilevit": _seeded("classifiers.mobilevit", _images(256)),
    "r2plus1d": _seeded("classifiers.r2plus1d", _clips),
    "ssdlite": _seeded("detectors.ssdlite", partial(_pixels, 320, 320)),
    "faster_rcnn": _seeded("detectors.faster_rcnn", partial(_pixels, 320, 320)),
    "unet": _seeded("images.unet", _images(128), "dynamo"),
    "deeplab_v3": _seeded("images.deeplab_v3", _images(256)),
    "segformer": _seeded("images.segformer", _images(256)),
    "espcn": _seeded("images.espcn", _images(180, 320), "dynamo"),
    "fast_style": _seeded("images.fast_style", _images(160)),
    "gru_tagger": _seeded("sequences.gru_tagger", _tokens),
    "deberta_v3": _seeded("sequences.deberta_v3", _tokens),
    "wav2vec2": _seeded("sequences.wav2vec2", _sounds),
    "keyword_spotter": _seeded("sequences.keyword_spotter", _sounds),
    "mnasnet_f16": _narrowed(_seeded("classifiers.mnasnet", _images()), optimised.halves),
    "googlenet_int8": _narrowed(_seeded("classifiers.googlenet", _images()), _static_int8),
    "mobilenet_v2_dynamic_int8": _narrowed(_MOBILENET_V2, _DYNAMIC_INT8),
    "kokoro": Architecture(
        partial(kokoro.path, "model"), partial(kokoro.inputs, 1), output=Output.SPEECH
    ),
}
_HELD_OUT = {
    "resnext50": _seeded("classifiers.resnext50", _images()),
    "ghostnet": _seeded("classifiers.ghostnet", _images()),
    "poolformer": _seeded("classifiers.poolformer", _images(), "dynamo"),
    "levit": _seeded("classifiers.levit", _images()),
    "fcos": _seeded("detectors.fcos", partial(_pixels, 192, 192)),
    "lraspp": _seeded("images.lraspp", _images(320)),
    "swin2sr": _seeded("images.swin2sr", partial(_pixels, 48, 48)),
    "crnn": _seeded("sequences.crnn", _images(32, 256)),
    "hifigan": _seeded("sequences.hifigan", _spectrograms),
    "conv_tasnet": _seeded("sequences.conv_tasnet", _sounds, "dynamo"),
    "t5_encoder": _seeded("sequences.t5_encoder", _tokens),
    "rexnet_f16": _narrowed(_seeded("classifiers.rexnet", _images()), optimised.halves),
    "convbert_dynamic_int8": _narrowed(_seeded("sequences.convbert", _tokens), _DYNAMIC_INT8),
}
ARCHITECTURES = _STUDIED | {name: replace(each, held_out=True) for name, each in _HELD_OUT.items()}
