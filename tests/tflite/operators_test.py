"""Each operator and option, in a small file, against LiteRT."""

import pytest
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
