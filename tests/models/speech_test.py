"""A Piper voice speaks, and Silero VAD listens to it."""

import numpy as np
import pytest

from tests.models import compare, speech
from tests.models.pair import Pair


def test_piper_speaks():
    pair = Pair(speech.piper())
    for utterance, (shortest, longest) in enumerate([(2, 4.5), (0.7, 2)]):
        (audio,) = pair.run(speech.piper_inputs(utterance))
        assert shortest < audio.size / speech.VOICE_RATE < longest
        assert 0.1 < np.abs(audio).max() <= 1
    pair.assert_ran_fast_kernels()


def listen(run, chunks, rate):
    """Every chunk's probability and state. An engine carries its own state, errors included."""
    state, history = None, []
    for chunk in chunks:
        probability, state = run(speech.silero_inputs(chunk, rate, state))
        history.append((probability, state))
    return [np.stack(outputs) for outputs in zip(*history, strict=True)]


def assert_hears_the_utterance(probabilities):
    """It lasts from 0.5 s to between 2.5 s and 4.5 s, and a chunk is 32 ms."""
    threshold = 0.5  # Silero's default.
    assert probabilities[:14].max() < threshold
    assert np.median(probabilities[20:75]) > 0.9
    assert probabilities[-10:].max() < threshold


# The first file chooses its network by the rate, with If.
@pytest.mark.parametrize(
    ("name", "rates"), [("silero_vad", [16000, 8000]), ("silero_vad_16k_op15", [16000])]
)
def test_silero_carries_its_state(name, rates):
    pair = Pair(speech.silero(name))
    for count in (1, 2):
        for rate in rates:
            chunks = speech.silero_chunks(count, rate)
            outputs = listen(pair.ours.run_list, chunks, rate)
            compare.assert_close(outputs, listen(pair.theirs, chunks, rate))
            assert_hears_the_utterance(outputs[0][:, 0, 0])


@pytest.mark.parametrize("count", [1, 2])
def test_the_runner_keeps_silero_s_state(count):
    pair, chunks = Pair(speech.silero()), speech.silero_chunks(count, 16000)
    expected = listen(pair.ours.run_list, chunks, 16000)[0]
    pair.ours.keep_state()
    for _ in range(2):
        heard = [pair.ours.run_list({"input": chunk, "sr": np.array(16000)})[0] for chunk in chunks]
        np.testing.assert_array_equal(heard, expected)
        pair.ours.reset_state()


def test_silero_takes_many_chunks_at_once():
    pair, heard = Pair(speech.silero("silero_vad_16k_sequence")), []
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    for chunks in np.split(speech.silero_chunks(1, 16000)[:, 0], [40, 41]):
        probabilities, hidden, cell = pair.run({"input": chunks, "h": hidden, "c": cell})
        heard.extend(probabilities)
    assert_hears_the_utterance(np.array(heard))
