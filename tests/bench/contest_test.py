"""The comparison counts the right engines, and survives those that fail."""

import contextlib

import numpy as np
import onnx
import pytest
from onnx import helper

from tests.bench import speed
from tests.bench.answers import Detections, Reference
from tests.bench.contest import Bench, Contest, Figures, load
from tests.bench.engines import GENERAL_PEERS, NCNN, ONNX_RUNTIME, OPENVINO, TENON, Setup
from tests.onnx.graphs import model_of

INPUTS = {"x": np.array([1, 2], np.float32)}


@pytest.fixture
def bench():
    with contextlib.closing(Bench(GENERAL_PEERS, threads=[1], rounds=1)) as made:
        yield made


@pytest.fixture
def scaling(tmp_path):
    def write(factor):
        path = tmp_path / f"{factor}.onnx"
        text = f"""<ir_version: 8, opset_import: ["" : 17]>
            scaling (float[2] x) => (float[2] y) <float k = {{{factor}}}> {{ y = Mul(x, k) }}"""
        onnx.save(onnx.parser.parse_model(text), path)
        return path

    return write


def cells(bench, path, reference):
    contest = Contest(bench, "model")
    for worker in contest.round():
        with contest.turn(worker):
            load(worker, Setup(path, INPUTS, threads=1))
            contest.check(worker, reference)
    return [contest.figures(lambda _: 500).cell(engine) for engine in bench.engines]


def test_failures_and_wrong_answers_show_and_do_not_spoil_the_next_model(bench, scaling, tmp_path):
    reference = Reference(scaling(2.0), INPUTS)
    assert cells(bench, tmp_path / "absent.onnx", reference) == ["fails"] * 3
    assert "absent.onnx" in bench.faults[TENON, "model"]
    assert cells(bench, scaling(3.0), reference) == ["wrong", "500 (wrong)", "500 (wrong)"]
    assert cells(bench, scaling(2.001), reference) == ["wrong", "500", "500"]
    assert cells(bench, scaling(2.0), reference) == ["500"] * 3


def test_a_quantised_answer_is_judged_by_its_error_against_the_twin(scaling):
    reference = Reference(scaling(2.1), INPUTS, float_twin=scaling(2.0))
    assert not reference.fault([INPUTS["x"] * 1.89], peer=False)
    assert "1.30 times" in reference.fault([INPUTS["x"] * 2.13], peer=False)
    assert reference.fault([INPUTS["x"] * np.nan], peer=True)


@pytest.mark.parametrize(
    ("wrong", "expected"), [(set(), 2), ({OPENVINO}, 4), ({OPENVINO, ONNX_RUNTIME}, 2)]
)
def test_the_speedup_is_over_the_faster_peer_that_is_right(wrong, expected):
    times = Figures({TENON: 1, OPENVINO: 2, ONNX_RUNTIME: 4}, wrong)
    assert speed.speedup(times) == expected


def test_ncnn_runs_a_convolution_and_is_absent_unless_entered(bench, tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "conv.onnx"
    inputs = {"x": random.random((1, 3, 8, 8), np.float32)}
    filters = {"w": random.random((4, 3, 3, 3), np.float32)}
    conv = helper.make_node("Conv", ["x", "w"], ["y"], kernel_shape=[3, 3])
    onnx.save(onnx.shape_inference.infer_shapes(model_of([conv], inputs, filters)), path)
    contest = Contest(bench, "conv", [NCNN])
    (worker,) = contest.everyone()
    load(worker, Setup(path, inputs, threads=1))
    contest.check(worker, Reference(path, inputs))
    figures = contest.figures(lambda _: 500)
    assert [figures.cell(NCNN), figures.cell(OPENVINO)] == ["500", "n/a"]


def test_detections_may_come_in_any_order(tmp_path):
    found = {
        "boxes": np.array([[0, 0, 9, 9], [1, 1, 5, 5]], np.float32),
        "scores": np.array([0.5, 0.5], np.float32),
        "labels": np.array([1, 2]),
    }
    nodes = [helper.make_node("Identity", [name], [name.upper()]) for name in found]
    onnx.save(model_of(nodes, found, {}, list(map(str.upper, found))), tmp_path / "found.onnx")
    reference = Detections(tmp_path / "found.onnx", found)
    boxes, scores, labels = found.values()
    assert not reference.fault([boxes[::-1], scores, labels[::-1]], peer=False)
    assert "2 of 2" in reference.fault([boxes[::-1], scores, labels], peer=False)
    assert "1 of 2" in reference.fault([boxes, scores * [1, np.nan], labels], peer=False)
