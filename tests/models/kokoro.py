"""Kokoro, a published speech synthesiser, cut open where its values are chaotic."""

import hashlib
import json
import subprocess
import tarfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from tenon import Array
from tests.models import cache, hub, speech

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
VOICE_PACKAGE = "kokoro-js@1.2.1"
VOICE_FILE = "package/voices/af_heart.bin"
VOICE_SHA256 = "d583ccff3cdca2f7fae535cb998ac07e9fcb90f09737b9a41fa2734ec44a8f0b"

_GENERATOR = "/decoder/decoder/generator/"
PITCH = "/encoder/F0_proj/Conv_output_0"
FEATURES = _GENERATOR + "ups.0/ConvTranspose_output_0"
# What follows each of these three leaps at a last place of it. The durations decide all later
# shapes, the sine's angles are thousands of radians, and the angle of an empty bin is any.
DURATIONS = "/encoder/Round_output_0"
ANGLES = _GENERATOR + "m_source/l_sin_gen/Resize_1_output_0"
STFT = _GENERATOR + "STFT_output_0"


def path(name: str) -> Path:
    return hub.download(REPOSITORY, f"onnx/{name}.onnx")


def _voice() -> Array:
    """A style for each length of text, from the makers' own package."""

    def write(target: Path) -> None:
        pack = ["npm", "pack", "--silent", VOICE_PACKAGE]
        archive = subprocess.check_output(pack, cwd=target.parent, text=True).strip()
        with tarfile.open(target.parent / archive) as files:
            voice = files.extractfile(VOICE_FILE)
            data = voice.read() if voice else b""
        if hashlib.sha256(data).hexdigest() != VOICE_SHA256:
            raise ValueError(f"{VOICE_FILE} of {VOICE_PACKAGE} is not the pinned file")
        target.write_bytes(data)

    return np.fromfile(cache.file("voice.bin", (VOICE_SHA256,), write), np.float32).reshape(-1, 256)


def inputs(utterance: int) -> dict[str, Array]:
    tokenizer = json.loads(hub.download(REPOSITORY, "tokenizer.json").read_text())
    phonemes = list(speech.UTTERANCES.values())[utterance]
    ids = [tokenizer["model"]["vocab"][symbol] for symbol in phonemes]
    return {
        "input_ids": np.array([[0, *ids, 0]]),
        "style": _voice()[len(ids)][None],
        "speed": np.ones(1, np.float32),
    }


def opened(name: str, outputs: Sequence[str], fed: Sequence[str], target: Path) -> Path:
    """With more outputs. The readers of each value in `fed` read the input "fed VALUE" instead."""
    model = onnx.load(path(name))
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, outputs))
    for value in fed:
        port = helper.make_tensor_value_info(f"fed {value}", onnx.TensorProto.FLOAT, None)
        model.graph.input.append(port)
    for node in model.graph.node:
        node.input[:] = [f"fed {value}" if value in fed else value for value in node.input]
    onnx.save(model, target)
    return target


def log_spectrogram(waveform: Array) -> Array:
    """In decibels, over bands of 375 Hz and frames of 21 ms, down to 60 dB below the loudest."""
    frames = np.lib.stride_tricks.sliding_window_view(waveform.ravel(), 512)[::256]
    power = np.abs(np.fft.rfft(frames * np.hanning(512))[:, 1:]) ** 2
    bands = power.reshape(len(frames), 32, 8).sum(axis=2)
    return np.asarray(10 * np.log10(np.maximum(bands, bands.max() * 1e-6)))
