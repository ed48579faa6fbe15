import itertools
import re

import pytest

from tests.frozen import interface


def test_nothing_has_changed_or_gone():
    assert sorted(interface.recorded() - interface.current()) == []


def test_all_that_is_new_is_recorded():
    """Otherwise run: tools/bazel run //tests/frozen:record"""
    assert sorted(interface.current() - interface.recorded()) == []


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("TENON_INVALID: tenon_status = 1", "TENON_INVALID: tenon_status = 99", True),
        ("pub fn tenon_version(", "pub fn tenon_release(", True),
        ("pub fn tenon_version(", "pub fn tenon_version(which: i32", True),
        ("pub type tenon_status = i32", "pub type tenon_status = i64", True),
        ("pub time_steps: i32,", "pub time_steps: i64,", True),
        ("pub time_steps: i32,", "pub more: i32, pub time_steps: i32,", True),
        ("pub view: tenon_view,\n}", "pub view: tenon_view, pub more: i32,}", True),
        ("pub time_steps: i32,", "pub time_steps: i32, pub more: i32,", False),
        ("(status: tenon_status)", "(code: tenon_status)", False),
    ],
)
def test_a_break_is_told_from_an_addition(old, new, breaks):
    source = interface.BINDINGS.read_text()
    assert old in source
    lost = set(interface.declarations(source)) - set(
        interface.declarations(source.replace(old, new))
    )
    assert bool(lost) == breaks


def test_no_struct_of_options_ends_in_padding():
    """A later field would land there, and an older caller leaves any bytes in it."""
    source = interface.BINDINGS.read_text()
    narrow = {"i32", "u32", "f32", *re.findall(r"pub type (\w+) = [iu]32;", source)}
    given = re.findall(
        r"pub struct tenon_(\w+_options|policy|user_op) \{(.*?)\}", source, re.DOTALL
    )
    assert len(given) >= 9
    for name, body in given:
        kinds = [field.split(":", 1)[1].strip(", \n") for field in body.split("pub ")[1:]]
        # An array stands for its elements.
        arrays = [re.fullmatch(r"\[(\w+); (\d+)usize\]", kind) or ("", kind, 1) for kind in kinds]
        kinds = [array[1] for array in arrays for _ in range(int(array[2]))]
        last_narrow = list(itertools.takewhile(narrow.__contains__, reversed(kinds)))
        assert len(last_narrow) % 2 == 0, name
