"""Times language models against onnxruntime-genai, llama.cpp and ONNX Runtime.

The first run installs PyTorch, builds llama.cpp and writes the models.
"""

import argparse
import dataclasses
import json
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from tests.bench.decoders import GENAI, LLAMA_CPP, ONNX_RUNTIME, TENON, Turn
from tests.bench.meters import timed
from tests.bench.report import hardware, judged, positive, print_section
from tests.models import cache, language

NEW_TOKENS = 48
# Engines round differently, and llama.cpp has a file of its own.
LEAST_CORRELATION = 0.9


@dataclass(frozen=True)
class Subject:
    files: Callable[[], Mapping[str, Path]]  # By engine.
    prompts: Sequence[int]
    # A token reads the cache of each position, and that of cross-attention.
    position_bytes: int
    fixed_bytes: int = 0
    others: Callable[[], Path] | None = None
    source: str = "smollm2"  # Of the tokenizer.


def _four_bit(snapshot: Path) -> dict[str, Path]:
    built = language.built(snapshot, "int4")
    return {TENON: built, GENAI: built, LLAMA_CPP: language.as_gguf(snapshot)}


def _both(path: Path) -> dict[str, Path]:
    return {TENON: path, ONNX_RUNTIME: path}


def _heard() -> Path:
    def write(target: Path) -> None:
        np.savez(target, encoder_hidden_states=language.encoded_speech(1))

    return cache.file("heard.npz", [str(language.exported("whisper"))], write)


def _smollm2(files: Callable[[Path], Mapping[str, Path]], *prompts: int) -> Subject:
    return Subject(lambda: files(language.snapshot("smollm2")), prompts, 30 * 2 * 3 * 64 * 4)


SUBJECTS = {
    "SmolLM2, 4 bits": _smollm2(_four_bit, 128, 2048),
    "Seeded 1.1B, 4 bits": Subject(
        lambda: _four_bit(language.billion()), [128, 1024], 22 * 2 * 4 * 128 * 4
    ),
    "SmolLM2, 8 bits": _smollm2(
        lambda s: dict.fromkeys((TENON, GENAI), language.built(s, "int8")), 128
    ),
    "SmolLM2, f32 from genai": _smollm2(lambda s: _both(language.built(s, "fp32")), 128),
    "SmolLM2, f16 from genai": _smollm2(lambda s: _both(language.built(s, "fp16")), 128),
    "SmolLM2, f32 from optimum": _smollm2(lambda _: _both(language.exported("smollm2")), 128),
    "SmolLM2, f16 from optimum": _smollm2(lambda _: _both(language.converted("smollm2")), 128),
    "Whisper-tiny": Subject(
        lambda: _both(language.exported("whisper", file="decoder_model_merged")),
        [4],
        position_bytes=4 * 2 * 384 * 4,
        fixed_bytes=4 * 2 * 384 * 4 * 1500,
        others=_heard,
        source="whisper",
    ),
}


def _take(turn: Turn) -> dict[str, float]:
    command = [*language.AMONG_PEERS, "tests.bench.decoders", json.dumps(dataclasses.asdict(turn))]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: {turn.engine} failed on {turn.path}:\n{done.stderr[-2000:]}")
    return dict(json.loads(done.stdout.splitlines()[-1]))


def reading_seconds(size: int, threads: int) -> float:
    parts = np.array_split(np.ones(size // 4, np.int32), threads)
    with ThreadPoolExecutor(threads) as pool:
        return median(timed(lambda: list(pool.map(np.max, parts))) for _ in range(15))


def _rows(name: str, prompt: int, threads: int, rounds: int) -> tuple[dict[str, str], ...]:
    print(f"Measuring {name}", file=sys.stderr)
    subject = SUBJECTS[name]
    files, others = subject.files(), str(subject.others()) if subject.others else ""
    tokens = language.prose(subject.source, prompt + NEW_TOKENS)
    turns: dict[str, list[dict[str, float]]] = {engine: [] for engine in files}
    for _ in range(rounds):
        for engine, path in files.items():
            turns[engine].append(
                _take(Turn(engine, str(path), threads, tokens[:prompt], tokens[prompt:], others))
            )
    for engine, (first, *_) in turns.items():
        if not np.corrcoef(first["logits"], turns[TENON][0]["logits"])[0, 1] >= LEAST_CORRELATION:
            sys.exit(f"error: {engine} and Tenon disagree on {name}")

    def figures(key: str) -> list[float]:
        return [median(turn[key] for turn in taken) for taken in turns.values()]

    def cell(key: str, scale: float, digits: int = 0) -> str:
        return " / ".join(f"{value * scale:.{digits}f}" for value in figures(key))

    def speed_up(key: str) -> str:
        return judged(min(figures(key)[1:]) / figures(key)[0], least=1)

    held = (
        round(figures("weights")[0])
        + subject.fixed_bytes
        + subject.position_bytes * (prompt + NEW_TOKENS)
    )
    case = {
        "Model": name,
        "Peers": " / ".join(list(files)[1:]),
        "Prompt": str(prompt),
        "Threads": str(threads),
    }
    speed = {
        "Prompt, ms": cell("prompt", 1e3),
        "Prompt's speed-up": speed_up("prompt"),
        "Token, ms": cell("token", 1e3, 2),
        "Token's speed-up": speed_up("token"),
        "Reading, ms": f"{reading_seconds(held, threads) * 1e3:.2f}",
    }
    memory = {
        "Load, ms": cell("load", 1e3),
        "Peak, MB": cell("peak", 1e-6),
        "Weights and cache, MB": f"{held * 1e-6:.0f}",
    }
    return case | speed, case | memory


def main() -> None:
    parser = argparse.ArgumentParser(prog="//tests/bench:language", description=__doc__)
    parser.add_argument("--filter", default="", help="a regular expression for the models' names")
    parser.add_argument("--threads", type=positive, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=positive, default=3, help="turns that each engine gets")
    arguments = parser.parse_args()
    rows = [
        _rows(name, prompt, threads, arguments.rounds)
        for name in filter(re.compile(arguments.filter).search, SUBJECTS)
        for prompt in SUBJECTS[name].prompts
        for threads in arguments.threads
    ]
    if not rows:
        parser.error(f"--filter matches none of: {'; '.join(SUBJECTS)}")
    print(f"{hardware()}. Each cell has Tenon, and then the peers.")
    caption = (
        "Reading is the time that NumPy takes to read as many bytes as Tenon's weights and cache."
    )
    print_section("Speed", caption, [row[0] for row in rows])
    caption = (
        "Loading includes one token. The peak is resident memory, above that after the imports."
    )
    print_section("Loading and memory", caption, [row[1] for row in rows])


if __name__ == "__main__":
    main()
