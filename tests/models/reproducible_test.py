"""In reproducible mode a sample's bits depend on nothing but the sample."""

import numpy as np
import pytest

from tenon import Context, Model, Runner
from tests.models import compare, samples
from tests.models.zoo import MODELS

SAMPLES = 5


class Subject:
    def __init__(self, name):
        self.path = MODELS[name].path()
        self.inputs = MODELS[name].inputs(SAMPLES)
        self.model = self.load()
        runner = Runner(self.model, threads=1)
        self.alone = np.concatenate([runner.run_list(self.batch([i]))[0] for i in range(SAMPLES)])

    def load(self):
        return Model(self.path, Context(threads=7, reproducible=True))

    def batch(self, indices):
        return {name: array[indices] for name, array in self.inputs.items()}

    def assert_same_bits(self, runner, indices):
        (output,) = runner.run_list(self.batch(indices))
        np.testing.assert_array_equal(output.view(np.uint32), self.alone[indices].view(np.uint32))


@pytest.fixture(scope="module", params=MODELS)
def subject(request):
    return Subject(request.param)


def test_is_accurate(subject):
    expected = compare.onnx_runtime_outputs(subject.path, subject.inputs)
    compare.assert_close([subject.alone], expected)
    assert len({sample.tobytes() for sample in subject.alone}) == SAMPLES


def test_runs_on_fast_kernels(subject):
    runner = Runner(subject.model)
    runner.run_list(subject.batch([0]))
    steps = [step for step in runner.steps() if compare.HEAVY & set(step.op.split("+"))]
    assert steps
    assert [step for step in steps if step.algorithm == "naive"] == []


def test_across_runs_and_loads(subject):
    runner = Runner(subject.load(), threads=2)
    for _ in range(3):
        subject.assert_same_bits(runner, [1])


@pytest.mark.parametrize("threads", [1, 2, 3, 7])
def test_across_threads_batches_and_positions(subject, threads):
    runner = Runner(subject.model, threads=threads)
    for indices in [[0], [3, 0], [4, 2, 1, 0, 3], [0, 4, 2]]:
        subject.assert_same_bits(runner, indices)


@pytest.mark.parametrize("tokens", [3, 14, 100])
def test_padding_does_not_change_a_text(tokens):
    runner = Runner(Model(MODELS["minilm"].path(), Context(reproducible=True)))
    text = samples.minilm_passages(1, tokens)
    (alone,) = runner.run_list(text)
    for length in (tokens + 1, 128, 300):
        batch = samples.minilm_passages(2, length)
        for name, values in text.items():
            batch[name][1] = np.pad(values[0], (0, length - tokens))
        np.testing.assert_array_equal(runner.run_list(batch)[0][1, :tokens], alone[0])
