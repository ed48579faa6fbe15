"""That the operator benchmark leaves no operator out, and tells a wrong answer from a right one."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tenon import catalog
from tests.bench.operator_cases.case import Agreement, case
from tests.bench.operator_cases.catalog import FAMILIES, TIMED_ELSEWHERE
from tests.bench.operators import disagreement

CASES = [each for family in FAMILIES.values() for each in family]


def test_every_operator_has_a_case():
    assert {each.op for each in CASES} | TIMED_ELSEWHERE.keys() == set(catalog.operators())


@pytest.mark.parametrize(("op", "benchmark"), TIMED_ELSEWHERE.items())
def test_the_other_benchmark_names_its_operator(op, benchmark):
    assert f'"{op}"' in Path(__file__).with_name(f"{benchmark}.py").read_text()


def test_names_differ():
    assert [name for name, n in Counter(each.name for each in CASES).items() if n > 1] == []


@pytest.mark.parametrize("each", [each for each in CASES if each.graph], ids=lambda each: each.op)
def test_a_graph_holds_its_operator(each):
    model, _ = each.model(each.arrays())
    assert each.op in {node.op_type for node in model.graph.node}


@pytest.mark.parametrize(
    ("agreement", "ours", "theirs", "agrees"),
    [
        (Agreement.VALUES, [1.00001, 2], [1.0, 2], True),
        (Agreement.VALUES, [1.001, 2], [1.0, 2], False),
        (Agreement.VALUES, [np.nan, 2], [1.0, 2], False),
        (Agreement.VALUES, [1.0], [1.0, 1], False),
        (Agreement.VALUES, [1, 3], [1, 2], False),
        (Agreement.CODES, [1, 3], [1, 2], True),
        (Agreement.CODES, [1, 4], [1, 2], False),
        (Agreement.MOMENTS, [2.0, 1], [1.0, 2], True),
        (Agreement.MOMENTS, [0.0, 3], [1.0, 2], False),
    ],
)
def test_agreement(agreement, ours, theirs, agrees):
    fault = disagreement(case("Abs").but(agreement=agreement), [np.array(ours)], [np.array(theirs)])
    assert (fault == "") == agrees
