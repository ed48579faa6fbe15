"""Small language models that keep their cache in the Runner."""

import numpy as np
import pytest

from tenon import Backend, Context, Model, Runner, TenonError
from tests.models.decoding import OnnxRuntimeDecoder, TenonDecoder, token_inputs
from tests.onnx import small_decoders
from tests.onnx.small_decoders import FORMS, VOCABULARY

TOKENS = np.random.default_rng(0).integers(0, VOCABULARY, (2, 230))
KEYS = "past_key_values.1.key"


def feed_in_pieces(decoder, tokens, ends):
    decoder.reset()
    pieces = np.split(tokens, ends, axis=1)
    return np.concatenate([decoder.feed(piece) for piece in pieces if piece.size], axis=1)


def decoder_of(path, capacity=256, **settings):
    return TenonDecoder(Model(path, Context(**settings)), capacity)


@pytest.mark.parametrize("backend", [Backend.AUTO, Backend.XNNPACK, Backend.NAIVE])
@pytest.mark.parametrize("form", FORMS)
def test_gives_the_logits_of_onnx_runtime(tmp_path, form, backend):
    ends = [50, *range(51, 60)]
    theirs = OnnxRuntimeDecoder(small_decoders.write(tmp_path, form.replace("sliding", "windowed")))
    expected = feed_in_pieces(theirs, TOKENS[:, :60], ends)
    ours = decoder_of(small_decoders.write(tmp_path, form), backend=backend)
    np.testing.assert_allclose(feed_in_pieces(ours, TOKENS[:, :60], ends), expected, atol=3e-5)
    assert ours.runner.state_length() == 60
    assert ours.runner.state(KEYS).shape[2] == 60


@pytest.mark.parametrize(
    ("form", "options"),
    [(form, {"halves": halves}) for form in FORMS for halves in (False, True)]
    + [("group_query", {"four_bits": True})],
)
def test_bits_do_not_depend_on_how_tokens_come(tmp_path, form, options):
    path = small_decoders.write(tmp_path, form, **options)
    whole = decoder_of(path, threads=1, reproducible=True).feed(TOKENS)
    decoder = decoder_of(path, threads=2, reproducible=True)
    for ends in ([], [95, 97, 100, 104, 109, 200], range(230)):
        np.testing.assert_array_equal(feed_in_pieces(decoder, TOKENS, ends), whole)
    np.testing.assert_array_equal(feed_in_pieces(decoder, TOKENS[1:], [7]), whole[1:])


@pytest.mark.parametrize("halves", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_a_token_runs_fused_steps_and_moves_no_cache(tmp_path, form, halves):
    context = Context()
    decoder = TenonDecoder(Model(small_decoders.write(tmp_path, form, halves=halves), context), 256)
    feed_in_pieces(decoder, TOKENS[:1, :9], [8])
    held = context.memory().bytes_in_use
    for position in range(9, 230):
        decoder.feed(TOKENS[:1, position : position + 1])
    assert context.memory().bytes_in_use == held
    steps = decoder.runner.steps()
    algorithms = [step.algorithm for step in steps]
    assert algorithms.count("simd.layer_norm") == 3
    assert algorithms.count("simd.rotary") == (4 if form in ("attention", "concat") else 0)
    assert sum(algorithm.endswith("attention") for algorithm in algorithms) == 2
    assert not {"naive", "simd.copy"} & set(algorithms)
    casts = [s for s in steps if s.op == "Cast" and s.node.startswith(("past", "present"))]
    assert [step.algorithm for step in casts] == ["view"] * (8 if halves else 0)
    assert not any(step.copied_bytes for step in steps)


@pytest.mark.parametrize("form", FORMS)
def test_a_half_precision_cache_is_held_as_f32(tmp_path, form):
    decoder = decoder_of(small_decoders.write(tmp_path, form, halves=True))
    exact = decoder_of(small_decoders.write(tmp_path, form)).feed(TOKENS[:, :20])
    np.testing.assert_allclose(feed_in_pieces(decoder, TOKENS[:, :20], [15, 16]), exact, atol=0.03)
    assert decoder.runner.state(KEYS).dtype == np.float32


@pytest.mark.parametrize("form", FORMS)
def test_cutting_back_and_restoring(tmp_path, form):
    path = small_decoders.write(tmp_path, form)
    decoder, other = decoder_of(path), decoder_of(path)
    expected = decoder.feed(TOKENS[:, :100])[:, 90:]
    for length in (99, 90):
        decoder.feed(TOKENS[:, 200:205])
        decoder.runner.truncate_state(length)
    for name in decoder.runner.state_pairs():
        other.runner.set_state(name, decoder.runner.state(name))
    for each in (decoder, other):
        np.testing.assert_allclose(each.feed(TOKENS[:, 90:100]), expected, atol=1e-5)
    with pytest.raises(TenonError, match="has 100 positions, and cannot be cut to 101"):
        decoder.runner.truncate_state(101)
    decoder.runner.truncate_state(0)
    np.testing.assert_allclose(decoder.feed(TOKENS[:1, :100])[:, 90:], expected[:1], atol=1e-5)


@pytest.mark.parametrize("form", FORMS)
def test_a_run_that_fails_leaves_the_state(tmp_path, form):
    decoder = decoder_of(small_decoders.write(tmp_path, form), capacity=50)
    with pytest.raises(TenonError, match="would have 51 positions, but its capacity is 50"):
        decoder.feed(TOKENS[:1, :51])
    expected = feed_in_pieces(decoder, TOKENS[:, :50], [40])[:, 40:]
    decoder.runner.truncate_state(40)
    before = decoder.runner.state(KEYS)
    with pytest.raises(TenonError, match="would have 51 positions, but its capacity is 50"):
        decoder.feed(TOKENS[:, 40:51])
    with pytest.raises(TenonError, match="index"):
        decoder.feed(np.full((2, 3), VOCABULARY))
    decoder.runner.set_deadline(0)
    with pytest.raises(TenonError, match="deadline"):
        decoder.feed(TOKENS[:, :5])
    decoder.runner.set_deadline(None)
    np.testing.assert_array_equal(decoder.runner.state(KEYS), before)
    np.testing.assert_array_equal(decoder.feed(TOKENS[:, 40:50]), expected)


@pytest.mark.parametrize("form", ["group_query", "sliding"])
def test_a_mask_that_is_longer_than_the_cache_is_refused(tmp_path, form):
    model = Model(small_decoders.write(tmp_path, form))
    decoder = TenonDecoder(model, 50)
    decoder.feed(TOKENS[:, :5])
    with pytest.raises(TenonError, match="counts 9 earlier positions"):
        decoder.runner.run_list(token_inputs(model.inputs, TOKENS[:, :1], 9))


@pytest.mark.parametrize("form", ["group_query", "sliding"])
def test_samples_of_unequal_lengths(tmp_path, form):
    path, lengths = small_decoders.write(tmp_path, form), np.array([[100], [41]])
    together, alone = decoder_of(path, reproducible=True), decoder_of(path, reproducible=True)
    mask = (np.arange(100) < lengths).astype(np.int64)
    together.runner.run_list({"input_ids": TOKENS[:, :100], "attention_mask": mask})
    for new in range(3):
        mask = np.pad(mask, ((0, 0), (0, 1)), constant_values=1)
        tokens = np.take_along_axis(TOKENS, lengths + new, 1)
        (logits,) = together.runner.run_list({"input_ids": tokens, "attention_mask": mask})
    for sample, (length,) in enumerate(lengths):
        expected = feed_in_pieces(alone, TOKENS[sample : sample + 1, : length + 3], [])
        np.testing.assert_array_equal(logits[sample, 0], expected[0, -1])


@pytest.mark.parametrize("options", [{}, {"halves": True}, {"four_bits": True}])
def test_the_tied_head_is_held_once_and_only_the_last_logits_are_made(tmp_path, options):
    path, context = small_decoders.write(tmp_path, "group_query", **options), Context()
    model = Model(path, context, last_logits=True)
    assert context.memory().bytes_in_use < 1.4 * path.stat().st_size
    last = TenonDecoder(model, 256)
    everything = TenonDecoder(Model(path, passes=False), 256).feed(TOKENS[:, :9])
    logits = last.feed(TOKENS[:, :9])
    np.testing.assert_allclose(
        logits, everything[:, -1:], atol=0.1 if options else 1e-5, strict=True
    )
    steps = last.runner.steps()
    assert sum(step.algorithm.endswith("_columns") for step in steps) == 1
    ops = [step.op for step in steps if step.op != "Cast"]
    assert ops[-2] == "Slice"
    assert "MatMul" in ops[-1]


def test_state_needs_a_capacity_and_is_not_an_operand(tmp_path):
    model = Model(small_decoders.write(tmp_path, "group_query"))
    runner, inputs = Runner(model), token_inputs(model.inputs, TOKENS[:, :3], 0)
    with pytest.raises(TenonError, match="keeps no state"):
        runner.reset_state()
    with pytest.raises(TenonError, match="needs a capacity"):
        runner.keep_state()
    runner.keep_state(8)
    with pytest.raises(TenonError, match="has no value until"):
        runner.state(KEYS)
    runner.run_list(inputs)
    with pytest.raises(TenonError, match="get the state instead"):
        runner.output("present.0.key")
    with pytest.raises(TenonError, match="set the state instead"):
        runner.run_list({**inputs, KEYS: runner.state(KEYS)})
    with pytest.raises(TenonError, match="capacity is 8"):
        runner.set_state(KEYS, np.zeros((2, 2, 9, 16), np.float32))
    with pytest.raises(TenonError, match="no input that is kept as state"):
        runner.state("input_ids")
