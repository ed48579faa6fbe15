"""Hugging Face's transformers from both of PyTorch's exporters, against ONNX Runtime.

Each test also checks what the model says, which a faulty export would get wrong in both engines.
"""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.models import compare, exported, hub, samples, speech
from tests.models.pair import Pair
from tests.models.zoo import MODELS

both_exporters = pytest.mark.parametrize("exporter", exported.EXPORTERS)


@both_exporters
def test_vit_recognises_photographs(exporter):
    pair = Pair(exported.path("vit", exporter))
    for batch in (1, 2):
        (logits,) = pair.run(exported.vit_inputs(samples.imagenet_batch(batch)))
    coffee, cat = (samples.imagenet_labels()[index] for index in logits.argmax(axis=1))
    assert coffee == "espresso"
    assert cat.endswith(" cat")
    pair.assert_ran_fast_kernels()


@both_exporters
def test_detr_finds_objects(exporter):
    cat, cup, spoon = 17, 47, 50  # COCO's classes.
    pair = Pair(exported.path("detr", exporter))
    for count, width, height in [(1, 640, 480), (2, 333, 250)]:
        logits, _ = pair.run(exported.detr_inputs(count, width, height))
        assert {cup, spoon} <= set(logits[0].argmax(axis=1))
    assert cat in logits[1].argmax(axis=1)
    pair.assert_ran_fast_kernels()


@pytest.mark.parametrize("exporter", [*exported.EXPORTERS, "dynamo_opset23"])
def test_minilm_is_the_published_model(exporter):
    pair = Pair(exported.path("minilm", exporter))
    published = compare.onnx_runtime(MODELS["minilm"].path())
    for batch, length in [(1, 128), (3, 17)]:
        inputs = samples.minilm_inputs(batch, length)
        compare.assert_close(pair.run(inputs), published(inputs))
    pair.assert_ran_fast_kernels()


def continuation(run, tokens, count):
    """Each greedy step's outputs. An engine carries its own cache, errors included."""
    past, steps = (), []
    for _ in range(count):
        steps.append(run(exported.gpt2_inputs(tokens, past)))
        logits, *past = steps[-1]
        tokens = logits[:, -1:].argmax(axis=2)
    return steps


@both_exporters
def test_distilgpt2_decodes_with_its_cache(exporter):
    pair = Pair(exported.path("distilgpt2", exporter))
    for texts, expected in [
        (["Monday, Tuesday, Wednesday, Thursday,"], " Friday, Saturday, Sunday"),
        (["1, 2, 3, 4, 5, 6,", "a, b, c, d, e, f,"], " 7, 8, 9"),
    ]:
        prompts = np.array([exported.encode("distilgpt2", text) for text in texts])
        steps = continuation(pair.ours.run_list, prompts, 8)
        for ours, theirs in zip(steps, continuation(pair.theirs, prompts, 8), strict=True):
            compare.assert_close(ours, theirs)
        tokens = np.concatenate([step[0][:, -1:].argmax(axis=2) for step in steps], axis=1)
        assert exported.decode("distilgpt2", tokens[0].tolist()).startswith(expected)
        # The cache must stand for the tokens that it replaces.
        logits, *cache = pair.run(exported.gpt2_inputs(np.hstack([prompts, tokens[:, :-1]])))
        compare.assert_close(steps[-1], [logits[:, -1:], *cache])
    pair.assert_ran_fast_kernels()


@pytest.fixture(scope="module")
def whisper_states(tmp_path_factory):
    """From PyTorch in f64: in a few frames ONNX Runtime's own rounding passes the limit."""
    folder, here = tmp_path_factory.mktemp("whisper"), Path(__file__).parent
    np.save(folder / "features.npy", speech.whisper_inputs(2)["input_features"])
    hub.download(hub.WHISPER, "config.json")
    snapshot = hub.download(hub.WHISPER, "model.safetensors").parent
    files = (folder / "features.npy", folder / "states.npy")
    subprocess.run([here / "python.sh", here / "whisper_in_f64.py", snapshot, *files], check=True)
    return np.load(files[1])


@both_exporters
def test_whisper_transcribes_piper(exporter, whisper_states):
    encoder = Pair(exported.path("whisper_encoder", exporter))
    decoder = Pair(exported.path("whisper_decoder", exporter))
    for batch in (1, 2):
        (states,) = encoder.ours.run_list(speech.whisper_inputs(batch))
        compare.assert_close([states], [whisper_states[:batch]])
        tokens = np.tile(exported.WHISPER_PROMPT, (batch, 1))
        while tokens.shape[1] < 24 and not (tokens == exported.WHISPER_END).any(axis=1).all():
            (logits,) = decoder.run({"input_ids": tokens, "encoder_hidden_states": states})
            tokens = np.hstack([tokens, logits[:, -1:].argmax(axis=2)])
        for row, said in zip(tokens.tolist(), speech.UTTERANCES, strict=False):
            words = row[len(exported.WHISPER_PROMPT) : row.index(exported.WHISPER_END)]
            assert exported.decode("whisper_decoder", words).strip() == said
    encoder.assert_ran_fast_kernels()
    decoder.assert_ran_fast_kernels()
