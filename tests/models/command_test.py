"""The `tenon` command and the sentence examples, on real models."""

import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.models import compare, hub, samples, zoo
from tests.models.command import input_options
from tests.models.programs import program, run
from tests.models.zoo import MODELS


def test_run_classifies_a_jpeg(tmp_path):
    zoo.write_samples(tmp_path)
    options = ["--preset", "imagenet", "--top", "5", "--labels", tmp_path / "imagenet_labels.txt"]
    photograph = f"--input=input={tmp_path / 'coffee.jpg'}"
    output = run("tenon", "run", MODELS["resnet18"].path(), photograph, *options).stdout
    labels = samples.imagenet_labels()
    named = [line for line in output.splitlines() if any(label in line for label in labels)]
    assert "espresso" in named[0], output


@pytest.mark.parametrize("name", ["resnet18", "minilm"])
def test_verify_passes(name, tmp_path):
    inputs = samples.minilm_inputs(2, 16) if name == "minilm" else MODELS[name].inputs(1)
    output = run("tenon", "verify", MODELS[name].path(), *input_options(inputs, tmp_path)).stdout
    assert len(re.findall(r"\b(xnnpack|simd)\.\w+", output)) >= 21, output


def with_naive_gemm(cache_text):
    """A sound cache with a choice that neither the heuristic nor a measurement would make."""
    header, *entries, _ = cache_text.splitlines(keepends=True)
    body, edits = re.subn(r"(.*\tGemm\b.*\t).*", r"\1naive", "".join(entries))
    assert edits == 1, cache_text
    checksum = 0xCBF29CE484222325
    for byte in body.encode():
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    return f"{header}{body}checksum {checksum:016x}\n"


def test_tune_writes_a_cache_that_a_later_run_uses(tmp_path):
    path, inputs = MODELS["resnet18"].path(), MODELS["resnet18"].inputs(1)
    cache = tmp_path / "tuning.txt"
    common = [path, *input_options(inputs, tmp_path), "--threads=2", "--cache", cache]

    def logits():
        result = run("tenon", "run", *common, "--output-dir", tmp_path)
        assert "ignored" not in result.stderr
        return np.load(tmp_path / "logits.npy")

    run("tenon", "tune", *common)
    tuned = logits()
    assert np.array_equal(logits(), tuned)
    # Naive sums in a wider type, which shows in the last bits.
    cache.write_text(with_naive_gemm(cache.read_text()))
    steered = logits()
    assert not np.array_equal(steered, tuned)
    compare.assert_close([tuned, steered], compare.onnx_runtime_outputs(path, inputs) * 2)


def ranking(*arguments):
    _, *lines = run("similarity", *arguments).stdout.splitlines()
    return {text: float(score) for score, text in (line.split(maxsplit=1) for line in lines)}


def test_similarity_fetches_its_model_and_ranks_by_meaning():
    sentences = ["The stock market fell.", "A man plays the guitar.", "A kitten naps on a couch."]
    scores = ranking("The cat is asleep on the sofa.", *sentences)
    assert next(iter(scores)) == sentences[2]
    assert scores[sentences[2]] > 0.5 > max(scores[sentences[0]], scores[sentences[1]])


def embeddings():
    inputs = MODELS["minilm"].inputs(len(samples.SENTENCES))
    (tokens,) = compare.onnx_runtime_outputs(MODELS["minilm"].path(), inputs)
    sums = (tokens * inputs["attention_mask"][..., None]).sum(axis=1)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def test_similarity_scores_match_onnx_runtime():
    query, *others = embeddings()
    expected = dict(zip(samples.SENTENCES[1:], others @ query, strict=True))
    folder = hub.download(hub.MINILM, "tokenizer.json").parent
    # It prints three decimals.
    assert ranking("--model", folder, *samples.SENTENCES) == pytest.approx(expected, abs=6e-4)


def test_the_embedding_server_answers_several_clients_at_once():
    folder = hub.download(hub.MINILM, "tokenizer.json").parent
    command = [program("embedding-server"), "--model", folder, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:

        def ask(sentence):
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall(b"\xff\n" + sentence.encode() + b"\r\n")
                client.shutdown(socket.SHUT_WR)
                refusal, answer = client.makefile().readlines()
            assert refusal.startswith("error: invalid utf-8")
            return np.array(answer.split(), np.float64)

        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            with ThreadPoolExecutor(len(samples.SENTENCES)) as clients:
                answers = np.stack(list(clients.map(ask, samples.SENTENCES)))
        finally:
            server.kill()
    compare.assert_close([answers], [embeddings()])
