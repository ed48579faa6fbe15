"""A NaN or an infinity crosses whole models as it does in NumPy, on every backend."""

import os
import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest
from onnx.helper import make_node
from onnx.reference import ReferenceEvaluator

from tenon import Backend, Context
from tests.onnx.graphs import model_of, runner_of

every_backend = pytest.mark.parametrize("backend", list(Backend), ids=lambda each: each.name)
every_special = pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf])


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def with_one(special, *shape):
    x = normal(*shape)
    x.flat[x.size * 3 // 7] = special
    return x


def run(nodes, inputs, constants, backend):
    model = model_of(nodes, inputs, constants)
    runner = runner_of(model, Context(threads=1, backend=backend))
    (y,) = runner.run_list(inputs)
    if backend != Backend.NAIVE:
        prefix = ("simd.", "xnnpack.") if backend == Backend.AUTO else backend.name.lower()
        assert any(step.algorithm.startswith(prefix) for step in runner.steps())
    return y


def check(nodes, inputs, constants, backend):
    with np.errstate(all="ignore"):
        (expected,) = ReferenceEvaluator(model_of(nodes, inputs, constants)).run(None, inputs)
    y = run(nodes, inputs, constants, backend)
    np.testing.assert_allclose(y, expected, rtol=1e-4, atol=1e-4)
    return y


PRODUCTS = {
    "gemm": ("Gemm", (3, 20), (20, 10), {}),
    "one_logit": ("Gemm", (3, 20), (20, 1), {}),
    "conv": ("Conv", (1, 3, 9, 9), (8, 3, 3, 3), {"strides": [2, 2]}),
    "winograd": ("Conv", (1, 32, 16, 16), (32, 32, 3, 3), {"pads": [1] * 4}),
    "pointwise": ("Conv", (1, 8, 5, 5), (8, 8, 1, 1), {}),
    "depthwise": ("Conv", (1, 8, 9, 9), (8, 1, 3, 3), {"group": 8, "pads": [1] * 4}),
    "narrow_groups": ("Conv", (1, 8, 9, 9), (8, 2, 3, 3), {"group": 4}),
}
ACTIVATIONS = ["Identity", "Sigmoid", "Relu", "Clip", "HardSigmoid", "HardSwish", "LeakyRelu"]


@every_backend
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("product", PRODUCTS)
def test_a_product_and_its_activation(product, activation, backend):
    op, shape, weights, attributes = PRODUCTS[product]
    bounds = {"low": np.float32(0), "high": np.float32(6)} if activation == "Clip" else {}
    nodes = [
        make_node(op, ["x", "w"], ["sums"], **attributes),
        make_node(activation, ["sums", *bounds], ["y"]),
    ]
    constants = {"w": normal(*weights) / 4, **bounds}
    y = check(nodes, {"x": with_one(np.nan, *shape)}, constants, backend)
    assert np.isnan(y).any()
    assert not np.isnan(y).all()
    check(nodes, {"x": with_one(-np.inf, *shape)}, constants, backend)


@every_backend
@every_special
def test_a_bottleneck(special, backend):
    nodes = [
        make_node("Conv", ["x", "expand"], ["a"]),
        make_node("Relu", ["a"], ["b"]),
        make_node("Conv", ["b", "filter"], ["c"], group=24, pads=[1] * 4),
        make_node("Relu", ["c"], ["d"]),
        make_node("Conv", ["d", "project"], ["y"]),
    ]
    shapes = {"expand": (24, 4, 1, 1), "filter": (24, 1, 3, 3), "project": (4, 24, 1, 1)}
    constants = {name: normal(*shape) for name, shape in shapes.items()}
    assert np.isnan(check(nodes, {"x": with_one(special, 1, 4, 9, 9)}, constants, backend)).any()


@every_backend
@every_special
@pytest.mark.parametrize(("op", "reduce"), [("MaxPool", np.max), ("AveragePool", np.mean)])
def test_a_pool(op, reduce, special, backend):
    x = with_one(special, 1, 5, 8, 8)
    y = run([make_node(op, ["x"], ["y"], kernel_shape=[3, 3])], {"x": x}, {}, backend)
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (2, 3))
    np.testing.assert_allclose(y, reduce(windows, (4, 5)), atol=1e-6)


@every_backend
@pytest.mark.parametrize("fused", [False, True])
def test_attention_with_a_fully_masked_row(fused, backend):
    mask = np.zeros((6, 6), np.float32)
    mask[2] = -np.inf
    inputs = {"q": normal(1, 2, 6, 4), "k": normal(1, 2, 4, 6), "v": normal(1, 2, 6, 5)}
    nodes = [
        make_node("MatMul", ["q", "k"], ["scores"]),
        make_node("Add", ["scores", "mask"], ["masked"]),
        make_node("Softmax", ["masked"], ["weights"]),
        make_node("MatMul", ["weights", "v"], ["y"]),
    ]
    model = model_of(nodes, inputs, {"mask": mask})
    (y,) = runner_of(model, Context(threads=1, backend=backend), passes=fused).run_list(inputs)
    assert np.isnan(y[:, :, 2]).all()
    assert np.isfinite(np.delete(y, 2, axis=2)).all()


@pytest.mark.parametrize("backend", [Backend.NAIVE, Backend.SIMD], ids=lambda each: each.name)
def test_a_dynamically_quantised_product(backend):
    nodes = [
        make_node("DynamicQuantizeLinear", ["x"], ["codes", "scale", "zero"]),
        make_node("MatMulInteger", ["codes", "w", "zero"], ["sums"]),
        make_node("Cast", ["sums"], ["reals"], to=1),
        make_node("Mul", ["scale", "w_scale"], ["factor"]),
        make_node("Mul", ["reals", "factor"], ["y"]),
    ]
    constants = {"w": (normal(20, 6) * 30).astype(np.int8), "w_scale": np.float32(0.01)}
    assert np.isnan(run(nodes, {"x": with_one(np.nan, 3, 20)}, constants, backend)).all()


# The instruction set is fixed at first use, so each needs a process of its own.
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it has one instruction set")
@pytest.mark.parametrize("cap", ["sse2", "avx2"])
def test_under_a_cap(cap):
    # The launcher loads the sanitizer's runtime, where there is one.
    python = Path(__file__).resolve().parents[2] / "tools/python"
    command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    environment = {**os.environ, "TENON_MAX_ISA": cap}
    subprocess.run([*command, "-k", "not under_a_cap"], env=environment, check=True)
