"""The random operators, by distribution. Each bound is five standard errors wide, and seeded."""

import math
import os

import numpy as np
import pytest
from onnx import TensorProto, helper

from tenon import Context, Op, TenonError
from tests.onnx.graphs import model_of, runner_of

COUNT = 40_000
SHAPE = [200, 200]
LIKE = np.zeros(SHAPE, np.float32)


def assert_share(hits, chance):
    assert abs(np.mean(hits) - chance) <= 5 * math.sqrt(chance * (1 - chance) / np.size(hits))


def assert_distribution(values, cumulative, points):
    for point in points:
        assert_share(values <= point, cumulative(point))
    neighbours = np.corrcoef(values.ravel()[1:], values.ravel()[:-1])[0, 1]
    assert abs(neighbours) < 5 / math.sqrt(COUNT)


@pytest.mark.parametrize("like", [False, True])
def test_normal(like):
    attributes = {"mean": 3.0, "scale": 2.0, "seed": 0.0} | ({} if like else {"shape": SHAPE})
    (y,) = Op("RandomNormal" + "Like" * like, attributes).run(*[LIKE] * like)
    assert (y.shape, y.dtype) == (LIKE.shape, np.float32)
    assert_distribution(y, lambda x: math.erfc((3 - x) / 8**0.5) / 2, [-3, 0, 2, 3, 4, 6, 9])


@pytest.mark.parametrize("like", [False, True])
def test_uniform(like):
    attributes = {"low": -1.0, "high": 3.0, "dtype": 11, "seed": 0.0} | (
        {} if like else {"shape": SHAPE}
    )
    (y,) = Op("RandomUniform" + "Like" * like, attributes).run(*[LIKE] * like)
    assert (y.shape, y.dtype) == (LIKE.shape, np.float64)
    assert_distribution(y, lambda x: (x + 1) / 4, [-1, -0.9, 0, 1, 2.5, 3])


def test_bernoulli():
    chances = [0, 0.1, 0.7, 1]
    (y,) = Op("Bernoulli", {"seed": 0.0}).run(np.tile(np.float32(chances), (COUNT, 1)))
    assert (y.dtype, set(y.flat)) == (np.float32, {0, 1})
    for column, chance in zip(y.T, chances, strict=True):
        assert_share(column, chance)


def test_multinomial():
    chances = np.array([[0.2, 0, 0.8], [0.5, 0.5, 0]])
    with np.errstate(divide="ignore"):
        logits = np.log(chances) + 1000
    (y,) = Op("Multinomial", {"sample_size": COUNT, "seed": 0.0}).run(logits)
    for (row, label), chance in np.ndenumerate(chances):
        assert_share(y[row] == label, chance)
    with pytest.raises(TenonError, match="row 0 holds NaN or infinity, or gives no class a chance"):
        Op("Multinomial").run(np.full((1, 2), -np.inf))


def test_dropout_in_training():
    y, mask = Op("Dropout", {"seed": 0}).run(
        LIKE + 3, np.array(0.25), np.array(True), output_count=2
    )
    assert_share(mask, 0.75)
    np.testing.assert_array_equal(y, 4 * mask)


def noise_model(**seed):
    nodes = [helper.make_node("RandomUniform", [], [name], shape=[50], **seed) for name in "ab"]
    return model_of(nodes, {}, {}, ["a", "b"])


def distinct(draws):
    return len({y.tobytes() for y in draws})


def test_with_a_seed_each_node_and_run_draws_anew_and_a_new_runner_repeats_them():
    runner = runner_of(noise_model(seed=0.0))
    draws = runner.run_list({}) + runner.run_list({})
    assert distinct(draws) == 4
    np.testing.assert_array_equal(runner_of(noise_model(seed=0.0)).run_list({}), draws[:2])
    assert not np.array_equal(runner_of(noise_model(seed=1.0)).run_list({}), draws[:2])


def test_without_a_seed_no_two_runs_of_four_runners_agree():
    runners = [runner_of(noise_model()) for _ in range(4)]
    assert distinct(y for runner in runners * 50 for y in runner.run_list({})) == 400


OPERATORS = {
    "RandomNormal": ({"shape": SHAPE}, []),
    "RandomUniform": ({"shape": SHAPE}, []),
    "RandomNormalLike": ({}, [LIKE]),
    "RandomUniformLike": ({}, [LIKE]),
    "Bernoulli": ({}, [LIKE + 0.5]),
    "Multinomial": ({}, [LIKE]),
    "Dropout": ({}, [LIKE + 1, np.array(0.5), np.array(True)]),
}


@pytest.mark.parametrize("name", OPERATORS)
def test_single_ops_repeat_only_with_a_seed_or_in_reproducible_mode(name):
    attributes, inputs = OPERATORS[name]

    def two_ops(more, context=None):
        return [Op(name, attributes | more, context).run(*inputs)[0] for _ in range(2)]

    assert distinct(two_ops({})) == 2
    assert distinct(two_ops({"seed": 7 if name == "Dropout" else 7.0})) == 1
    assert distinct(two_ops({}, Context(reproducible=True))) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_draw_their_own_numbers():
    runner, op = runner_of(noise_model()), Op("RandomUniform", {"shape": [50]})

    def draw():
        return np.stack([runner.run_list({})[0], op.run()[0]])

    draws = [*draw()]
    for _ in range(2):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                os.write(writing, draw().tobytes())
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            draws += [*np.frombuffer(pipe.read(), np.float32).reshape(2, 50)]
        os.waitpid(child, 0)
    assert distinct([*draws, *draw()]) == 8


def test_reproducible_mode_repeats_each_run_but_not_each_trip_of_a_loop():
    trip = helper.make_tensor_value_info("trip", TensorProto.INT64, [])
    goes_on = helper.make_tensor_value_info("on", TensorProto.BOOL, [])
    draw = helper.make_node("RandomNormal", [], ["noise"], shape=[1])
    noise = helper.make_empty_tensor_value_info("noise")
    body = helper.make_graph([draw], "body", [trip, goes_on], [goes_on, noise])
    loop = helper.make_node("Loop", ["trips", ""], ["y"], body=body)
    runner = runner_of(model_of([loop], {}, {"trips": np.array(9)}), Context(reproducible=True))
    (first,) = runner.run_list({})
    assert len(set(first.flat)) == 9
    np.testing.assert_array_equal(runner.run_list({})[0], first)
