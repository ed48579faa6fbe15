"""Half-precision language models say what they say in ONNX Runtime, and lose no more than there."""

from collections import Counter

import numpy as np
import pytest

from tenon import Model, Runner
from tests.models import command, compare, language

PROMPTS = ["The capital of France is", "Once upon a time, there was a little"]
NEW_TOKENS = 12
FILES = {
    "distilgpt2 converted": lambda: language.converted("distilgpt2"),
    "smollm2 converted": lambda: language.converted("smollm2"),
    "smollm2 from half-precision PyTorch": lambda: language.with_roundings_kept(
        language.exported("smollm2", "fp16")
    ),
}


def decode_prompts(name, path, engine):
    past = language.empty_cache(path)
    prompts = (language.encode(name, text) for text in PROMPTS)
    return np.stack([language.decode(engine, past, prompt, NEW_TOKENS) for prompt in prompts])


@pytest.mark.parametrize("file", FILES)
def test_f16_gives_the_same_tokens(file):
    name, path = file.split()[0], FILES[file]()
    original = language.exported(name)
    exact = decode_prompts(name, original, compare.onnx_runtime(original))
    theirs = decode_prompts(name, path, compare.onnx_runtime(path))
    ours = decode_prompts(name, path, Runner(Model(path)).run_list)
    np.testing.assert_array_equal(ours.argmax(axis=2), theirs.argmax(axis=2))
    np.testing.assert_array_equal(ours.argmax(axis=2), exact.argmax(axis=2))
    errors = [np.linalg.norm(logits - exact) for logits in (ours, theirs)]
    assert errors[0] <= compare.QUANTISED_FACTOR * errors[1], errors


@pytest.mark.parametrize("name", language.DECODERS_ALONE)
def test_f16_gets_the_fusions_of_f32(name):
    def fused_steps(path):
        runner = Runner(Model(path))
        runner.run_list(
            language.inputs(language.encode(name, PROMPTS[0]), language.empty_cache(path))
        )
        return Counter((step.op, step.algorithm) for step in runner.steps() if "+" in step.op)

    half, full = fused_steps(language.converted(name)), fused_steps(language.exported(name))
    assert not full - half
    # The only others are its Casts, which join the elementwise nodes beside them.
    assert all("Cast" in op and algorithm == "simd.elementwise" for op, algorithm in half - full)
    assert "simd.fused_attention" in {algorithm for _, algorithm in half}


@pytest.mark.parametrize("name", language.DECODERS_ALONE)
def test_the_command_runs_and_verifies_f16(name):
    path = language.converted(name)
    inputs = language.inputs(language.encode(name, PROMPTS[1]), language.empty_cache(path))
    (logits,) = command.run(path, inputs, ["logits"])
    expected = compare.onnx_runtime_outputs(path, inputs)[0]
    np.testing.assert_array_equal(logits.argmax(axis=2), expected.argmax(axis=2))
    assert "outputs pass" in command.verify(path, inputs)
