"""Subgraphs, functions and sequences, in the ways that ONNX's own cases leave out."""

import numpy as np
import onnx
import onnxruntime
import pytest

from tenon import Model, Runner, Status, TenonError
from tests.onnx.cases import MODES

HEADER = '<ir_version: 10, opset_import: ["": 21, "local": 1]>'
FUNCTION = '<domain: "local", opset_import: ["": 21, "local": 1]>'


@pytest.fixture(params=MODES, ids=lambda mode: mode.name)
def load(request, tmp_path):
    def load(source):
        model = onnx.parser.parse_model(HEADER + source) if isinstance(source, str) else source
        onnx.save(model, tmp_path / "model.onnx")
        return Model(tmp_path / "model.onnx", request.param.context, passes=request.param.passes)

    return load


def floats(*shape):
    return np.random.default_rng(len(shape)).standard_normal(shape, np.float32)


def agree(load, source, *feeds):
    """Runs every feed on one Runner, whose plan must follow the changes."""
    runner = Runner(load(source))
    peer = onnxruntime.InferenceSession(
        onnx.parser.parse_model(HEADER + source).SerializeToString()
    )
    for feed in [*feeds, feeds[0]]:
        for ours, theirs in zip(runner.run_list(feed), peer.run(None, feed), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, strict=True)


def refused(action, status, text):
    with pytest.raises(TenonError, match=text) as refusal:
        action()
    assert refusal.value.status == status


@pytest.mark.parametrize("axis", [0, -1])
def test_a_sequence_is_joined_from_parts_of_any_length(load, axis):
    source = f"""
    g (float[N, M] x, int64[K] lengths, float[A, B] start) => (float[P, Q] y) {{
      parts = SplitToSequence<axis = {axis}>(x, lengths)
      front = Constant<value_int = 0>()
      all = SequenceInsert(parts, start, front)
      y = ConcatFromSequence<axis = {axis}>(all)
    }}"""
    x, nothing = floats(6, 6), floats(0, 5) if axis == 0 else floats(5, 0)
    feeds = [([1, 1, 0, 4], x), ([6], nothing), ([2, 2, 2], x[::-1].copy())]
    agree(load, source, *({"x": x, "lengths": np.array(n), "start": s} for n, s in feeds))
    runner = Runner(load(source))
    for lengths, start, text in (
        ([3, 4], x, "must add up to 6"),
        ([7, -1], x, "must not be negative"),
        ([6], floats(2, 2), r"shapes \[2, 2\] and \[6, 6\] may differ only on axis"),
    ):
        with pytest.raises(TenonError, match=text):
            runner.run_list({"x": x, "lengths": np.array(lengths), "start": start})


def test_nested_branches_capture_values_and_change_the_shape(load):
    source = """
    g (bool a, bool b, float[N, 2] x) => (float[M, K] y) <float[2, 3] w = {1, 2, 3, 4, 5, 6}> {
      n = Neg(x)
      z = If(a) <
        then_branch = t () => (float[N, 3] p) { p = MatMul(n, w) },
        else_branch = e () => (float[M, K] q) {
          q = If(b) <then_branch = tt () => (float[2, N] r) { r = Transpose(x) },
                     else_branch = ee () => (float[2, 3] s) { s = Identity(w) }>
        }>
      total = ReduceSum(n)
      y = Add(z, total)
    }"""
    choices = [(True, True, 4), (False, True, 4), (False, False, 4), (True, False, 90)]
    agree(
        load,
        source,
        *({"a": np.array(a), "b": np.array(b), "x": floats(n, 2)} for a, b, n in choices),
    )


def test_a_loop_grows_and_swaps_its_state_and_stops_early(load):
    source = """
    g (int64 trips, float[N] x) => (float[A] p, float[B] q, int64[T] seen)
        <bool go = {1}, int64 stop = {4}> {
      n = Neg(x)
      p, q, seen = Loop(trips, go, x, n) <body = b (int64 i, bool c, float[A] u, float[B] v)
          => (bool more, float[B] u2, float[C] v2, int64 index) {
        more = Less(i, stop)
        u2 = Identity(v)
        v2 = Concat<axis = 0>(u, x)
        index = Identity(i)
      }>
    }"""
    agree(load, source, *({"trips": np.array(t), "x": floats(3)} for t in (3, 0, 100, 1)))


def test_scan_takes_axes_and_directions(load):
    source = """
    g (float[2] start, float[2, T] x) => (float[2] last, float[2, T] sums) {
      last, sums = Scan(start, x) <num_scan_inputs = 1, scan_input_axes = [-1],
          scan_input_directions = [1], scan_output_axes = [1], scan_output_directions = [1],
          body = b (float[2] state, float[2] item) => (float[2] next, float[2] sum) {
        next = Add(state, item)
        sum = Identity(next)
      }>
    }"""
    agree(load, source, *({"start": floats(2), "x": floats(2, t)} for t in (5, 1, 40)))


def test_a_sequence_is_built_in_a_loop(load):
    source = """
    g (int64 trips, float[N, 2] x) => (float[N, T, 2] y, float[N] column)
        <bool go = {1}, int64 last = {-1}> {
      empty = SequenceEmpty()
      all = Loop(trips, go, empty) <body = b (int64 i, bool c, seq(float[N, 2]) s)
          => (bool more, seq(float[N, 2]) s2) {
        more = Identity(c)
        factor = Cast<to = 1>(i)
        item = Mul(x, factor)
        s2 = SequenceInsert(s, item)
      }>
      y = ConcatFromSequence<axis = 1, new_axis = 1>(all)
      columns = SplitToSequence<axis = 1, keepdims = 0>(x)
      column = SequenceAt(columns, last)
    }"""
    agree(load, source, *({"trips": np.array(t), "x": floats(t + 1, 2)} for t in (3, 1)))


def test_functions_nest_and_take_attributes_and_defaults(load):
    source = f"""
    g (float[N] x) => (float[N] y) {{
      t = local.Twice<slope = 0.5>(x)
      y = local.Leak(t)
    }}
    {FUNCTION} Leak <slope: float = 0.25> (a) => (b) {{
      t = LeakyRelu<alpha: float = @slope>(a)
      b = Add(t, a)
    }}
    {FUNCTION} Twice <slope> (a) => (b) {{
      t = local.Leak<slope: float = @slope>(a)
      b = local.Leak<slope: float = @slope>(t)
    }}"""
    (y,) = Runner(load(source)).run_list({"x": np.array([-4, 1], np.float32)})
    assert y.tolist() == [-4 * 1.5 * 1.5 * 1.25, 8]


def test_a_function_that_calls_itself_is_refused(load):
    source = f"""g (float x) => (float y) {{ y = local.F(x) }}
    {FUNCTION} F (a) => (b) {{ b = local.F(a) }}"""
    refused(lambda: load(source), Status.LIMIT_EXCEEDED, "calling itself")


def test_what_a_subgraph_lacks_is_listed_with_the_rest(load):
    source = """
    g (bool c, float x) => (float y) {
      n = Frob(x)
      y = If(c) <then_branch = t () => (float p) { p = Twiddle(n) },
                 else_branch = e () => (float q) { q = Neg(n) }>
    }"""
    refused(lambda: load(source), Status.UNSUPPORTED, "Frob.*Twiddle")
    undefined = source.replace("Neg(n)", "Neg(nowhere)")
    refused(lambda: load(undefined), Status.INVALID, "'nowhere' is not defined")


def test_a_branch_fails_only_when_it_is_taken(load):
    source = """
    g (bool c, float[N] x) => (float[N] y) <int64[1] far = {7}> {
      y = If(c) <then_branch = t () => (float[1] p) { p = Gather(x, far) },
                 else_branch = e () => (float[N] q) { q = Neg(x) }>
    }"""
    runner, x = Runner(load(source)), floats(2)
    refused(
        lambda: runner.run_list({"c": np.array(True), "x": x}),
        Status.INVALID,
        r"\(If\).*\(Gather\)",
    )
    np.testing.assert_array_equal(runner.run_list({"c": np.array(False), "x": x})[0], -x)


def test_kinds_of_value_are_told_apart(load):
    source = """
    g (seq(float[N]) s, int64 i, optional(float[N]) o)
        => (float[N] y, bool has, seq(float[N]) rest) {
      y = SequenceAt(s, i)
      has = OptionalHasElement(o)
      rest = SequenceErase(s, i)
    }"""
    runner, x, one = Runner(load(source)), floats(2), np.array(1)
    y, has, rest = runner.run_list({"s": [x, -x], "i": one})
    assert (y.tolist(), bool(has), len(rest)) == ((-x).tolist(), False, 1)
    assert runner.run_list({"s": [x, -x], "i": one, "o": x})[1]
    refused(lambda: runner.output("rest"), Status.INVALID, "is a sequence, not a tensor")
    refused(lambda: runner.run_list({"s": x, "i": one}), Status.INVALID, "expected a sequence")
    refused(
        lambda: runner.run_list({"s": [x], "i": one}),
        Status.INVALID,
        r"position 1 is outside \[-1, 0\]",
    )
    misused = load(source.replace("SequenceAt(s, i)", "Neg(s)"))
    refused(
        lambda: Runner(misused).run_list({"s": [x], "i": one}), Status.INVALID, "must be a tensor"
    )
