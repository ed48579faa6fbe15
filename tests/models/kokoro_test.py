"""Both published Kokoro files against ONNX Runtime, stage by stage and as a whole."""

import numpy as np
import pytest

from tenon import Model, Runner
from tests.models import command, compare, kokoro
from tests.models.kokoro import ANGLES, DURATIONS, FEATURES, PITCH, STFT

INNER = [PITCH, FEATURES, DURATIONS, ANGLES, STFT]
FED = [DURATIONS, ANGLES, STFT]


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    """For each utterance, the inputs of the opened model and ONNX Runtime's f32 outputs."""
    path = kokoro.opened("model", INNER, [], tmp_path_factory.mktemp("kokoro") / "tapped.onnx")
    engine, cases = compare.onnx_runtime(path), []
    for utterance in (0, 1):
        inputs = kokoro.inputs(utterance)
        outputs = dict(zip(["waveform", *INNER], engine(inputs), strict=True))
        cases.append((inputs | {f"fed {name}": outputs[name] for name in FED}, outputs))
    path.unlink()
    return cases


def test_each_stage_agrees_in_f32(references, tmp_path):
    runner = Runner(Model(kokoro.opened("model", INNER, FED, tmp_path / "opened.onnx")))
    for inputs, expected in references:
        compare.assert_close(runner.run_list(inputs), list(expected.values()))


def test_each_quantised_stage_is_as_near_to_f32(references, tmp_path):
    names = ["waveform", PITCH, FEATURES]
    path = kokoro.opened("model_quantized", names[1:], FED, tmp_path / "opened.onnx")

    def errors(engine):
        squares = np.zeros(len(names))
        for inputs, expected in references:
            outputs = zip(names, engine(inputs), strict=True)
            squares += [np.sum((actual - expected[name]) ** 2) for name, actual in outputs]
        return np.sqrt(squares)

    ours, theirs = errors(Runner(Model(path)).run_list), errors(compare.onnx_runtime(path))
    np.testing.assert_array_less(ours, compare.QUANTISED_FACTOR * theirs)


def spoken(name):
    """The spectrograms of Tenon's speech, through the command, and of ONNX Runtime's."""
    inputs = kokoro.inputs(1)
    (ours,) = command.run(kokoro.path(name), inputs, ["waveform"])
    (theirs,) = compare.onnx_runtime_outputs(kokoro.path(name), inputs)
    assert 0.1 < np.abs(ours).max() <= 1
    return kokoro.log_spectrogram(ours), kokoro.log_spectrogram(theirs)


def test_the_command_speaks_with_the_same_spectra():
    ours, theirs = spoken("model")
    assert ours.shape == theirs.shape
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.95


def test_the_command_speaks_from_the_quantised_file():
    """Quantising moves some durations by a frame, and not the same ones in each engine."""
    ours, theirs = spoken("model_quantized")
    assert len(ours) == pytest.approx(len(theirs), rel=0.05)
    # Each band's levels from quiet to loud, which do not depend on when they occur.
    levels = [
        np.quantile(each, np.linspace(0.1, 0.9, 9), axis=0).ravel() for each in (ours, theirs)
    ]
    assert np.corrcoef(levels)[0, 1] > 0.95
