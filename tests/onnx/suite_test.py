"""ONNX's own cases. After building //capi:libtenon_so, some can be run outside Bazel:

tools/python -m pytest tests/onnx -k "conv and default"
"""

import pytest

from tenon import Status, TenonError, catalog
from tests.onnx import known_failures
from tests.onnx.cases import MODES, all_cases

CASES = all_cases()
REASONS = known_failures.read()
PASSING = [case for case in CASES if case.name not in REASONS]
LISTED = [case for case in CASES if case.name in REASONS]
FAULTY = [case for case in LISTED if REASONS[case.name].startswith(known_failures.FAULTY)]
REFUSED = [case for case in LISTED if case not in FAULTY]


def name_of(value):
    return value.name


@pytest.mark.parametrize("mode", MODES, ids=name_of)
@pytest.mark.parametrize("case", PASSING, ids=name_of)
def test_passes(case, mode):
    case.check(mode)


@pytest.mark.parametrize("mode", MODES, ids=name_of)
@pytest.mark.parametrize("case", REFUSED, ids=name_of)
def test_is_refused_for_the_listed_reason(case, mode):
    with pytest.raises(TenonError) as refusal:
        case.check(mode)
    assert refusal.value.status == Status.UNSUPPORTED, refusal.value
    if REASONS[case.name].startswith(known_failures.GENERATED):
        assert known_failures.what_is_missing(case, refusal.value) == REASONS[case.name]


@pytest.mark.parametrize("mode", MODES, ids=name_of)
@pytest.mark.parametrize("case", FAULTY, ids=name_of)
def test_a_faulty_case_still_differs(case, mode):
    with pytest.raises(AssertionError, match="Not equal to tolerance"):  # noqa: PT012
        # A few unseeded draws may match by chance.
        for _ in range(20):
            case.check(mode)


def test_the_suite_is_whole():
    assert sum(case.name.startswith("node/") for case in CASES) == 2228


def test_the_list_names_only_real_cases():
    assert REASONS.keys() == {case.name for case in LISTED}


def test_each_operator_passes_one_of_its_cases():
    tested = {node.op_type for case in CASES for node in case.nodes}
    passed = {node.op_type for case in PASSING for node in case.nodes}
    by_distribution = {"Bernoulli", "RandomUniformLike"}  # In random_test.py.
    assert set(catalog.operators()) & tested - passed == by_distribution
