"""One engine's turn at a language model, in a process of its own. It runs where the peers are.

It reads a Turn as JSON from its argument, and prints its figures as JSON.
"""

import ctypes
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

import tenon
from tenon import Array
from tests.bench.meters import memory
from tests.models import decoding

CHUNK_TOKENS = 256  # As in `tenon bench --decode`. The peers cut prompts as they like.
TENON, GENAI, LLAMA_CPP, ONNX_RUNTIME = "Tenon", "genai", "llama.cpp", "ONNX Runtime"


@dataclass(frozen=True)
class Turn:
    engine: str
    path: str
    threads: int
    prompt: list[int]
    new: list[int]
    others: str = ""  # A file of further inputs, such as an encoder's output.

    @property
    def capacity(self) -> int:
        return len(self.prompt) + len(self.new)

    def other_inputs(self) -> dict[str, Array]:
        return dict(np.load(self.others)) if self.others else {}


@dataclass(frozen=True)
class Loaded:
    reset: Callable[[], object]
    feed: Callable[[list[int]], Array]  # Gives the last position's logits.
    weight_bytes: int = 0


def _tenon(turn: Turn) -> Callable[[], Loaded]:
    context = tenon.Context(threads=turn.threads)

    def load() -> Loaded:
        model = tenon.Model(Path(turn.path), context, last_logits=True)
        weight_bytes = context.memory().bytes_in_use
        decoder = decoding.TenonDecoder(model, turn.capacity, turn.other_inputs())

        def feed(tokens: list[int]) -> Array:
            for start in range(0, len(tokens), CHUNK_TOKENS):
                logits = decoder.feed(np.array([tokens[start : start + CHUNK_TOKENS]]))
            return np.asarray(logits[0, -1])

        return Loaded(decoder.reset, feed, weight_bytes)

    return load


def _onnx_runtime(turn: Turn) -> Callable[[], Loaded]:
    def load() -> Loaded:
        decoder = decoding.OnnxRuntimeDecoder(Path(turn.path), turn.other_inputs(), turn.threads)
        return Loaded(decoder.reset, lambda tokens: decoder.feed(np.array([tokens]))[0, -1])

    return load


def _genai(turn: Turn) -> Callable[[], Loaded]:
    import onnxruntime_genai as genai

    def load() -> Loaded:
        config = genai.Config(str(Path(turn.path).parent))
        session = {"session_options": {"intra_op_num_threads": turn.threads}}
        config.overlay(json.dumps({"model": {"decoder": session}}))
        model = genai.Model(config)
        params = genai.GeneratorParams(model)
        params.set_search_options(max_length=turn.capacity + 1)
        generator = genai.Generator(model, params)

        def feed(tokens: list[int]) -> Array:
            generator.append_tokens(np.array(tokens, np.int32))
            return np.asarray(generator.get_logits()).ravel()

        return Loaded(lambda: generator.rewind_to(0), feed)

    return load


def _llama_cpp(turn: Turn) -> Callable[[], Loaded]:
    import llama_cpp as llama

    llama.llama_backend_init()

    def load() -> Loaded:
        model = llama.llama_model_load_from_file(
            turn.path.encode(), llama.llama_model_default_params()
        )
        params = llama.llama_context_default_params()
        params.n_ctx = params.n_batch = turn.capacity
        params.n_threads = params.n_threads_batch = turn.threads
        context = llama.llama_init_from_model(model, params)
        vocabulary = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))

        def feed(tokens: list[int]) -> Array:
            array = (ctypes.c_int32 * len(tokens))(*tokens)
            if status := llama.llama_decode(context, llama.llama_batch_get_one(array, len(tokens))):
                raise RuntimeError(f"llama_decode gave {status}")
            return np.ctypeslib.as_array(llama.llama_get_logits_ith(context, -1), (vocabulary,))

        return Loaded(
            lambda: llama.llama_memory_clear(llama.llama_get_memory(context), False), feed
        )

    return load


# Each imports its engine, and gives the function that loads the model.
ENGINES = {TENON: _tenon, GENAI: _genai, LLAMA_CPP: _llama_cpp, ONNX_RUNTIME: _onnx_runtime}


def take(turn: Turn) -> dict[str, object]:
    load = ENGINES[turn.engine](turn)
    before, start = memory("VmRSS"), time.perf_counter()
    loaded = load()
    loaded.feed(turn.prompt[:1])
    load_seconds = time.perf_counter() - start
    loaded.reset()
    loaded.feed(turn.prompt[:128])
    loaded.reset()
    seconds = []
    for tokens in (turn.prompt, *([token] for token in turn.new)):
        start = time.perf_counter()
        logits = loaded.feed(tokens)
        seconds.append(time.perf_counter() - start)
    return {
        "load": load_seconds,
        "prompt": seconds[0],
        "token": median(seconds[1:]),
        "peak": memory("VmHWM") - before,
        "weights": loaded.weight_bytes,
        "logits": logits.tolist(),
    }


if __name__ == "__main__":
    print(json.dumps(take(Turn(**json.loads(sys.argv[1])))))
