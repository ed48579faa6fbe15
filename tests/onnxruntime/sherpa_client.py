"""Runs sherpa-onnx. Usage: sherpa_client.py speak|listen FOLDER THREADS SECONDS"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import sherpa_onnx


def speak(folder: Path, threads: int) -> Callable[[], list[float]]:
    voice = sherpa_onnx.OfflineTtsVitsModelConfig(
        model=str(folder / "piper.onnx"),
        tokens=str(folder / "tokens.txt"),
        noise_scale=0,
        noise_scale_w=0,
    )
    model = sherpa_onnx.OfflineTtsModelConfig(vits=voice, num_threads=threads)
    speaker = sherpa_onnx.OfflineTts(sherpa_onnx.OfflineTtsConfig(model=model))
    config = sherpa_onnx.GenerationConfig()
    config.phoneme_codepoints = [list(map(ord, (folder / "phonemes.txt").read_text()))]
    return lambda: list(speaker.generate("Its phonemes are given.", config).samples)


def listen(folder: Path, threads: int) -> Callable[[], list[float]]:
    config = sherpa_onnx.VadModelConfig(num_threads=threads)
    config.silero_vad.model = str(folder / "silero.onnx")
    detector = sherpa_onnx.VoiceActivityDetector(config, buffer_size_in_seconds=30)
    chunks = np.array_split(np.load(folder / "speech.npy"), 20)

    def starts_and_lengths() -> list[float]:
        detector.reset()
        for chunk in chunks:
            detector.accept_waveform(chunk)
        found = []
        while not detector.empty():
            found += [detector.front.start, len(detector.front.samples)]
            detector.pop()
        return found

    return starts_and_lengths


def main(task: str, folder: str, threads: str, seconds: str) -> None:
    work = {"speak": speak, "listen": listen}[task](Path(folder), int(threads))
    result, end = work(), time.perf_counter() + float(seconds)
    times: list[float] = []
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    engine = sherpa_onnx.onnxruntime_version
    print(json.dumps({"engine": engine, "seconds": statistics.median(times), "result": result}))


if __name__ == "__main__":
    main(*sys.argv[1:])
