"""Real language models, and seeded ones of other families, with their caches in the Runner."""

import json

import numpy as np
import pytest

from tenon import Context, Model
from tests.models import compare, exported, language, programs
from tests.models.decoding import OnnxRuntimeDecoder, TenonDecoder, greedy

SMOLLM2 = {
    "genai f32": lambda: language.built(language.snapshot("smollm2"), "fp32"),
    "genai f16": lambda: language.built(language.snapshot("smollm2"), "fp16"),
    "genai 8 bits": lambda: language.built(language.snapshot("smollm2"), "int8"),
    "genai 4 bits": lambda: language.built(language.snapshot("smollm2"), "int4"),
    "optimum f32": lambda: language.exported("smollm2"),
    "optimum f16": lambda: language.converted("smollm2"),
}
SMALL = {
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 512,
    "initializer_range": 0.06,
}
FAMILIES = {
    "gemma2": {"head_dim": 64, "sliding_window": 24},
    "mistral": {"sliding_window": 24},
    "phi3": {"original_max_position_embeddings": 512},
    "qwen2": {"tie_word_embeddings": True},
    "qwen3": {"head_dim": 64},
}


def prose(count):
    return np.array([language.prose("smollm2", count)])


def assert_same_decoding(ours, theirs, prompt, count):
    expected, logits = greedy(theirs, prompt, count), greedy(ours, prompt, count)
    np.testing.assert_array_equal(logits.argmax(axis=2), expected.argmax(axis=2))
    np.testing.assert_allclose(logits, expected, rtol=0, atol=1e-4 * np.abs(expected).max())
    assert_runs_fast_kernels(ours)
    return logits.argmax(axis=2)


def assert_runs_fast_kernels(decoder):
    steps = decoder.runner.profile_steps()
    assert any(step.algorithm.endswith("attention") for step in steps)
    assert not [step.op for step in steps if step.algorithm == "naive"]


@pytest.mark.parametrize("file", ["genai f32", "optimum f32"])
def test_f32_gives_the_greedy_tokens_of_onnx_runtime(file):
    path = SMOLLM2[file]()
    ours = TenonDecoder(Model(path, last_logits=True), 200)
    assert_same_decoding(ours, OnnxRuntimeDecoder(path), prose(150), 50)
    assert "simd.copy" not in {step.algorithm for step in ours.runner.steps()}


@pytest.mark.parametrize("file", ["genai f16", "genai 8 bits", "genai 4 bits", "optimum f16"])
def test_perplexity_is_within_a_percent_of_onnx_runtime(file):
    path, tokens = SMOLLM2[file](), prose(1024)

    def perplexity(decoder):
        logits = decoder.feed(tokens)[0, :-1].astype(np.float32)
        logs = logits[np.arange(len(logits)), tokens[0, 1:]] - np.logaddexp.reduce(logits, axis=1)
        return np.exp(-logs.mean())

    ours, theirs = perplexity(TenonDecoder(Model(path), 1024)), perplexity(OnnxRuntimeDecoder(path))
    print(f"{file}: {ours:.3f} against {theirs:.3f}")
    assert ours == pytest.approx(theirs, rel=0.01)


@pytest.mark.parametrize("file", SMOLLM2)
def test_a_token_has_the_same_bits_in_a_prompt_in_a_chunk_and_alone(file):
    path, tokens = SMOLLM2[file](), prose(205)
    whole = TenonDecoder(Model(path, Context(threads=1, reproducible=True)), 205).feed(tokens)
    decoder = TenonDecoder(Model(path, Context(reproducible=True)), 205)
    # The mask in genai's f16 file allows only single tokens after the first run, in any engine.
    cuts = range(190, 205) if file == "genai f16" else [1, 90, 91, 94, 192, 193, 204]
    pieces = [decoder.feed(piece) for piece in np.split(tokens, cuts, 1)]
    np.testing.assert_array_equal(np.concatenate(pieces, axis=1), whole)
    assert_runs_fast_kernels(decoder)


@pytest.mark.parametrize("file", ["genai f32", "genai f16", "genai 4 bits", "optimum f32"])
def test_tied_weights_are_held_once(file):
    context = Context()
    model = Model(SMOLLM2[file](), context)
    # 134.5 million weights, which the file of floats has in bf16's precision.
    assert context.memory().bytes_in_use < 134.5e6 * (0.6 if "4 bits" in file else 2.06), model


@pytest.mark.parametrize("family", FAMILIES)
def test_other_families(family):
    source = language.seeded(family, {"model_type": family, **SMALL, **FAMILIES[family]})
    # ONNX Runtime's side is fed by hand, which a sliding cache would complicate.
    theirs = OnnxRuntimeDecoder(language.built(source, "fp32", "windowed_kv_cache=false"))
    ours = TenonDecoder(Model(language.built(source, "fp32"), last_logits=True), 60)
    assert_same_decoding(ours, theirs, prose(40), 20)
    path = language.built(source, "int4", "windowed_kv_cache=false")
    exact, tokens = greedy(theirs, prose(40), 1), prose(40)
    quantised = TenonDecoder(Model(path), 60)
    errors = [
        np.linalg.norm(greedy(each, tokens, 1) - exact)
        for each in (quantised, OnnxRuntimeDecoder(path))
    ]
    assert errors[0] <= compare.QUANTISED_FACTOR * errors[1], errors
    assert_runs_fast_kernels(quantised)


def test_whisper_transcribes_with_both_its_caches():
    path = language.exported("whisper", file="decoder_model_merged")
    heard = {"encoder_hidden_states": language.encoded_speech(2)}
    ours = TenonDecoder(Model(path, last_logits=True), 20, heard)
    prompt = np.array([exported.WHISPER_PROMPT] * 2)
    tokens = assert_same_decoding(ours, OnnxRuntimeDecoder(path, heard), prompt, 12)
    assert "Thank you very much" in exported.decode("whisper_decoder", tokens[:, 1].tolist())


def test_t5_translates_with_both_its_caches():
    question = np.array([language.encode("t5", "Translate to German: The house is wonderful.")])
    mask = np.ones_like(question)
    encoder, path = (
        language.exported("t5", file=f) for f in ("encoder_model", "decoder_model_merged")
    )
    (states,) = compare.onnx_runtime_outputs(
        encoder, {"input_ids": question, "attention_mask": mask}
    )
    others = {"encoder_hidden_states": states, "encoder_attention_mask": mask}
    ours = TenonDecoder(Model(path, last_logits=True), 8, others)
    assert_same_decoding(ours, OnnxRuntimeDecoder(path, others), np.array([[0]]), 8)


def test_gpt2_in_a_batch():
    path, prompt = language.exported("distilgpt2"), prose(40).reshape(2, 20)
    assert_same_decoding(TenonDecoder(Model(path), 40), OnnxRuntimeDecoder(path), prompt, 20)


@pytest.mark.parametrize("file", ["genai 4 bits", "optimum f16"])
def test_the_command_decodes(file):
    output = programs.run(
        "tenon", "bench", SMOLLM2[file](), "--decode", "300,5", "--json", "--runs=1"
    )
    assert {"prompt_ms", "token_ms"} <= json.loads(output.stdout).keys()
    assert "naive" not in output.stderr


def test_the_chat_example_answers():
    folder = SMOLLM2["genai 4 bits"]().parent
    assert "Paris" in programs.run("chat", folder, "What is the capital of France?").stdout
