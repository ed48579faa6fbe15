"""Each operator and option, in a small file, against LiteRT."""

import re
from pathlib import Path

import pytest
from ai_edge_litert import schema_py_generated as schema

import tenon
from tests.tflite.cases.catalog import CASES
from tests.tflite.litert import LiteRT, assert_agrees

NAIVE = tenon.Context(backend=tenon.Backend.NAIVE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_litert(case):
    file = bytes(case.file)
    peer = LiteRT(file, case.kernels)
    feeds = [case.file.named(run) for run in case.runs]
    expected = [peer.run(feed) for feed in feeds]
    for model in (tenon.Model(file), tenon.Model(file, NAIVE, passes=False)):
        runner = tenon.Runner(model)
        for feed, outputs in zip(feeds, expected, strict=True):
            assert_agrees(runner.run_list(feed), outputs, case.codes)


def test_the_manual_lists_the_operators_that_are_tested():
    table = Path("docs/tflite.md").read_text().split("## Operators")[1].split("\n\n")[1]
    names = {number: name for name, number in vars(schema.BuiltinOperator).items()}
    codes = [code for case in CASES for code in case.file.model.operatorCodes]
    tested = {code.customCode or names[code.builtinCode] for code in codes}
    # LiteRT lacks these, so mediapipe_test.py has them.
    tested |= {"Landmarks2TransformMatrix", "TransformLandmarks", "TransformTensorBilinear"}
    assert set(re.findall(r"`(\w+)`", table)) == tested
