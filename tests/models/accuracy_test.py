"""Real models on real inputs against ONNX Runtime, and the kernels that they ran on."""

import collections
import functools
import shutil

import numpy as np
import onnx
import pytest

from tenon import Context, Model, Runner, isa
from tests.models import compare, quantised, samples
from tests.models.zoo import CLASSIFIERS, MODELS


@functools.cache
def load(name):
    return Model(MODELS[name].path(), Context(threads=2))


@functools.cache
def inputs_and_expected(name, batch):
    inputs = MODELS[name].inputs(batch)
    return inputs, compare.onnx_runtime_outputs(MODELS[name].path(), inputs)


def steps_of(name, batch):
    runner = Runner(load(name))
    runner.run_list(MODELS[name].inputs(batch))
    return runner.steps()


@pytest.mark.parametrize(("batch", "threads"), [(1, 1), (1, 2), (3, 1), (3, 2)])
@pytest.mark.parametrize("name", MODELS)
def test_matches_onnx_runtime(name, batch, threads):
    inputs, expected = inputs_and_expected(name, batch)
    compare.assert_close(Runner(load(name), threads=threads).run_list(inputs), expected)


@pytest.mark.parametrize("name", MODELS)
def test_outputs_are_of_order_one_and_depend_on_the_input(name):
    _, (output,) = inputs_and_expected(name, 3)
    assert 1 < np.abs(output).max() < 30
    assert np.abs(output[0] - output[1]).max() > 0.1 * np.abs(output).max()


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
def test_resnet_recognises_photographs(name):
    (logits,) = Runner(load(name)).run_list(MODELS[name].inputs(2))
    coffee, cat = (samples.imagenet_labels()[index] for index in logits.argmax(axis=1))
    assert coffee == "espresso"
    assert cat.endswith(" cat")


def test_one_runner_serves_changing_shapes():
    runner = Runner(load("minilm"))
    for batch, length in [(2, 17), (5, 40), (1, 7), (2, 17)]:
        inputs = samples.minilm_inputs(batch, length)
        expected = compare.onnx_runtime_outputs(MODELS["minilm"].path(), inputs)
        assert expected[0].shape == (batch, length, 384)
        compare.assert_close(runner.run_list(inputs), expected)


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize("name", MODELS)
def test_every_convolution_and_matmul_runs_on_a_fast_kernel(name, batch):
    nodes = onnx.load(MODELS[name].path()).graph.node
    steps = [step for step in steps_of(name, batch) if compare.HEAVY & set(step.op.split("+"))]
    assert [step for step in steps if not step.algorithm.startswith(("xnnpack.", "simd."))] == []
    ran = collections.Counter(
        op for step in steps for op in step.op.split("+") if op in compare.HEAVY
    )
    assert ran == collections.Counter(
        node.op_type for node in nodes if node.op_type in compare.HEAVY
    )


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_nothing_is_copied_between_convolutions(name, batch):
    steps = steps_of(name, batch)
    convolutions = [index for index, step in enumerate(steps) if "Conv" in step.op.split("+")]
    # The first convolution may rearrange the caller's channels-first image.
    between = steps[convolutions[0] + 1 : convolutions[-1] + 1]
    assert len(between) >= 19
    assert [step for step in between if step.copied_bytes] == []


@pytest.mark.parametrize("name", MODELS)
def test_external_data(name, tmp_path):
    path = tmp_path / "model.onnx"
    source = onnx.load(MODELS[name].path())
    onnx.save(source, path, save_as_external_data=True, location="weights.bin")
    assert path.stat().st_size * 20 < (tmp_path / "weights.bin").stat().st_size
    model = Model(path)
    shutil.rmtree(tmp_path)  # A loaded model does not depend on its files.
    inputs, expected = inputs_and_expected(name, 1)
    compare.assert_close(Runner(model).run_list(inputs), expected)


@pytest.mark.parametrize(("batch", "length"), [(1, 128), (3, 17)])
def test_quantised_minilm_is_as_close_to_f32_as_in_onnx_runtime(batch, length):
    path = quantised.minilm()
    inputs = samples.minilm_inputs(batch, length)
    (exact,) = compare.onnx_runtime_outputs(MODELS["minilm"].path(), inputs)
    (theirs,) = compare.onnx_runtime_outputs(path, inputs)
    runner = Runner(Model(path))
    (ours,) = runner.run_list(inputs)
    assert np.linalg.norm(ours - exact) <= compare.QUANTISED_FACTOR * np.linalg.norm(theirs - exact)
    ran = {(step.op, step.algorithm) for step in runner.steps()}
    assert {name for op, name in ran if "MatMulInteger" in op} == {"simd.integer_matmul"}
    assert {name for op, name in ran if op == "DynamicQuantizeLinear"} == {"simd.dynamic_quantize"}


FOR_SMALL_IMAGES = "simd.winograd_2x3" if isa() in {"sse2", "avx2"} else "simd.winograd_4x3_lazy"


@pytest.mark.parametrize(
    ("name", "algorithms"),
    [
        ("resnet18", {"simd.winograd_4x3", FOR_SMALL_IMAGES, "simd.conv"}),
        ("resnet50", {"simd.winograd_4x3", FOR_SMALL_IMAGES, "simd.conv"}),
        ("mobilenet_v2", {"simd.bottleneck", "simd.depthwise", "simd.conv"}),
        ("mobilenet_v3_large", {"simd.bottleneck", "simd.depthwise", "simd.conv"}),
        ("efficientnet_b0", {"simd.bottleneck", "simd.depthwise", "simd.conv"}),
        ("minilm", {"simd.gemm", "simd.fused_attention", "simd.layer_norm"}),
    ],
)
def test_runs_the_algorithms_that_its_speed_rests_on(name, algorithms):
    assert algorithms <= {step.algorithm for step in steps_of(name, 1)}
