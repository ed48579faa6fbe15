"""Each command on .tflite files. They go through the Rust crate."""

import re

import numpy as np
import pytest
from PIL import Image

from tests.models import command, programs, samples
from tests.tflite.cases.case import INT8
from tests.tflite.litert import WITH_XNNPACK, LiteRT, assert_agrees
from tests.tflite.published import FACE_WITH_ATTENTION, MEDIAPIPE, QUANTISED
from tests.tflite.writer import File

FACES, STREAMING = MEDIAPIPE["face_detection_short_range"], QUANTISED["streaming_alexa_int8"]


def test_run():
    feed = FACES.feeds()[0]
    got = command.run(FACES.path(), feed, ["regressors", "classificators"])
    assert_agrees(got, LiteRT(FACES.path(), WITH_XNNPACK).run(feed))


@pytest.mark.parametrize("model", [FACE_WITH_ATTENTION, STREAMING], ids=["attention", "streaming"])
def test_verify_bench_and_tune(model, tmp_path):
    assert "simd." in command.verify(model.path(), model.feeds()[0])
    assert "median" in programs.run("tenon", "bench", model.path()).stdout
    programs.run("tenon", "tune", model.path(), "--cache", tmp_path / "cache")
    assert (tmp_path / "cache").exists()


def test_inspect_shows_the_scales_and_hides_the_variables():
    output = programs.run("tenon", "inspect", STREAMING.path()).stdout
    assert re.search(r"input_audio:0 +i8 \(scale 0\.10\d+, zero point -128\) +\[1, 3, 40\]", output)
    assert "states" not in output
    assert "Everything is supported" in output


def test_a_picture_feeds_a_quantised_classifier(tmp_path):
    samples.photograph("astronaut.png").resize((96, 96)).save(picture := tmp_path / "person.png")
    (labels := tmp_path / "labels.txt").write_text("nobody\nperson\n")
    model = QUANTISED["person_detection_int8"].path()
    output = programs.run("tenon", "run", model, "--input", picture, "--labels", labels).stdout
    assert re.fullmatch(r" *[6-9]\d\.\d\d% +1 +person", output.splitlines()[1]), output


def test_the_preset_follows_the_inputs_layout_and_scale(tmp_path):
    graph = File().main
    graph.give(graph.op("DEQUANTIZE", [graph.input(INT8, (1, 224, 224, 3))]))
    (model := tmp_path / "model.tflite").write_bytes(bytes(graph.file))
    Image.new("RGB", (300, 260), (255, 0, 102)).save(picture := tmp_path / "plain.png")
    options = ["--input", picture, "--preset", "imagenet", "--output-dir", tmp_path]
    programs.run("tenon", "run", model, *options)
    expected = (np.array([1, 0, 0.4]) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    assert np.abs(np.load(tmp_path / "t1.npy") - expected).max() <= INT8.scale / 2
