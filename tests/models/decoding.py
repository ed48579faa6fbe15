"""Feeds tokens to a language model, in Tenon with its state, or in ONNX Runtime by hand."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from tenon import Array, Model, Runner


def token_inputs(names: Sequence[str], tokens: Array, past: int) -> dict[str, Array]:
    """Those that the model has, for tokens of shape (batch, count) after so many others."""
    batch, count = tokens.shape
    inputs = {
        "input_ids": tokens,
        "attention_mask": np.ones((batch, past + count), np.int64),
        "position_ids": np.tile(np.arange(past, past + count), (batch, 1)),
        "use_cache_branch": np.array([past > 0]),
    }
    return {name: value for name, value in inputs.items() if name in names}


class TenonDecoder:
    def __init__(
        self, model: Model, capacity: int, others: Mapping[str, Array] | None = None
    ) -> None:
        self.runner, self._names, self._others = Runner(model), list(model.inputs), others or {}
        self.runner.keep_state(capacity)

    def reset(self) -> None:
        self.runner.reset_state()

    def feed(self, tokens: Array) -> Array:
        """The logits, as (batch, positions, vocabulary)."""
        inputs = token_inputs(self._names, tokens, self.runner.state_length())
        logits: Array = self.runner.run_list({**inputs, **self._others})[0]
        return logits


class OnnxRuntimeDecoder:
    def __init__(
        self,
        path: Path,
        others: Mapping[str, Array] | None = None,
        threads: int = 0,
        head_size: int = 64,
    ) -> None:
        """`head_size` is for a file that leaves it open."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        # genai stores wrong shapes in this file, by which buffers would be shared.
        options.enable_mem_reuse = not path.parent.name.endswith("genai.fp16")
        self._session = onnxruntime.InferenceSession(path, options)
        self._others, self._head_size = others or {}, head_size
        self._names = [port.name for port in self._session.get_inputs()]
        self._outputs = [port.name for port in self._session.get_outputs()]
        self.reset()

    def reset(self) -> None:
        self._length = 0
        self._past: dict[str, Array] = {}

    def feed(self, tokens: Array) -> Array:
        self._past = self._past or self._empty_cache(len(tokens))
        inputs = {**token_inputs(self._names, tokens, self._length), **self._others, **self._past}
        logits, *presents = self._session.run(None, inputs)
        for name, present in zip(self._outputs[1:], presents, strict=True):
            if present.size:
                self._past[name.replace("present", "past_key_values")] = present
        self._length += tokens.shape[1]
        return np.asarray(logits)

    def _empty_cache(self, batch: int) -> dict[str, Array]:
        return {
            port.name: np.zeros(
                (
                    batch,
                    port.shape[1],
                    0,
                    port.shape[3] if isinstance(port.shape[3], int) else self._head_size,
                ),
                np.float16 if port.type == "tensor(float16)" else np.float32,
            )
            for port in self._session.get_inputs()
            if port.name.startswith("past_key_values")
        }


def greedy(decoder: TenonDecoder | OnnxRuntimeDecoder, prompt: Array, count: int) -> Array:
    """The logits that each likeliest token came from, as (count, batch, vocabulary)."""
    decoder.reset()
    steps, tokens = [], prompt
    for _ in range(count):
        steps.append(decoder.feed(tokens)[:, -1].astype(np.float32))
        tokens = steps[-1].argmax(axis=1, keepdims=True)
    return np.stack(steps)
