"""The comparison counts the right engines, and survives those that fail."""

import contextlib

import numpy as np
import onnx
import pytest

from tests.bench import speed
from tests.bench.answers import Reference
from tests.bench.contest import Bench, Contest, Figures, load
from tests.bench.engines import ONNX_RUNTIME, OPENVINO, PEERS, TENON, Setup

INPUTS = {"x": np.array([1, 2], np.float32)}


@pytest.fixture
def bench():
    with contextlib.closing(Bench(list(PEERS), threads=[1], rounds=1)) as made:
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
def test_the_speedup_is_over_the_faster_peer_that_is_right(bench, wrong, expected):
    times = Figures({TENON: 1, OPENVINO: 2, ONNX_RUNTIME: 4}, wrong)
    assert speed.speedup(bench, times) == expected
