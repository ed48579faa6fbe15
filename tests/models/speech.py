"""A Piper voice, and its speech as the input of Silero VAD and Whisper."""

import functools
import json
from pathlib import Path

import numpy as np

from tenon import Array
from tests.models import compare, hub, wheels

VOICE = "rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
VOICE_RATE = 22050
# Piper reads phonemes, in eSpeak's notation.
UTTERANCES = {
    "The ferry to the island leaves early in the morning.": (
        "ðə fˈɛɹi tə ðɪ ˈaɪlənd lˈiːvz ˈɜːli ɪnðə mˈɔːɹnɪŋ."  # noqa: RUF001
    ),
    "Thank you very much.": "θˈæŋk juː vˈɛɹi mˈʌtʃ.",  # noqa: RUF001
}


def piper() -> Path:
    return hub.download(*VOICE)


def piper_inputs(utterance: int) -> dict[str, Array]:
    """Both noise scales are zero, so that the speech is the same in every engine."""
    config = json.loads(hub.download(VOICE[0], f"{VOICE[1]}.json").read_text())
    symbols = "_".join(f"^{list(UTTERANCES.values())[utterance]}$")
    ids = [index for symbol in symbols for index in config["phoneme_id_map"][symbol]]
    return {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, 1, 0], np.float32),
    }


@functools.cache
def _spoken(utterance: int) -> Array:
    return compare.onnx_runtime_outputs(piper(), piper_inputs(utterance))[0].ravel()


def recording(utterance: int, rate: int, seconds: int) -> Array:
    """Half a second of silence, the utterance, and silence to the end."""
    spoken = _spoken(utterance)
    length = len(spoken) * rate // VOICE_RATE
    resampled = np.fft.irfft(np.fft.rfft(spoken), length) * (length / len(spoken))
    return np.pad(resampled, (rate // 2, seconds * rate - rate // 2 - length)).astype(np.float32)


def silero(name: str = "silero_vad") -> Path:
    return wheels.extract(wheels.SILERO, f"silero_vad/data/{name}.onnx")


def silero_chunks(count: int, rate: int) -> Array:
    """(chunks, count, samples): 32 ms of each utterance, after the 4 ms that came before."""
    audio = np.stack([recording(index, rate, 5) for index in range(count)])
    windows = np.lib.stride_tricks.sliding_window_view(audio, rate * 36 // 1000, axis=1)
    return np.ascontiguousarray(windows[:, :: rate * 32 // 1000].swapaxes(0, 1))


def silero_inputs(chunk: Array, rate: int, state: Array | None = None) -> dict[str, Array]:
    state = np.zeros((2, len(chunk), 128), np.float32) if state is None else state
    return {"input": chunk, "state": state, "sr": np.array(rate, np.int64)}


def whisper_inputs(count: int) -> dict[str, Array]:
    """Log-mel spectrograms of 30 seconds, (count, 80, 3000)."""
    config = json.loads(hub.download(hub.WHISPER, "preprocessor_config.json").read_text())
    audio = np.stack([recording(index, 16000, 30) for index in range(count)])
    padded = np.pad(audio, ((0, 0), (200, 199)), "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 400, axis=1)[:, ::160]
    power = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
    mel = np.log10(np.maximum(np.array(config["mel_filters"]) @ power.swapaxes(1, 2), 1e-10))
    mel = np.maximum(mel, mel.max(axis=(1, 2), keepdims=True) - 8)
    return {"input_features": (mel / 4 + 1).astype(np.float32)}
