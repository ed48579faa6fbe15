"""MiniLM and two classifiers, as ONNX Runtime's optimisers and quantisers write them."""

import collections
import functools

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import version_converter

from tests.models import cache, compare, optimised, quantised, samples
from tests.models.pair import Pair
from tests.models.programs import run
from tests.models.zoo import MODELS

SENTENCES = samples.minilm_inputs(len(samples.SENTENCES), 32)
LAYERS = 6


def minilm():
    return MODELS["minilm"].path()


def passages():
    return [samples.minilm_passages(3, 24)]


def upgraded():
    """The published file has opset 11, whose DequantizeLinear has neither axes nor blocks."""

    def write(path):
        onnx.save(version_converter.convert_version(onnx.load(minilm()), 21), path)

    return cache.file("minilm.21.onnx", (str(minilm()), onnx.__version__), write)


def static(*settings):
    return optimised.static(upgraded(), passages, *settings)


# Each file, and an operator that shows that the tool did its work.
EXACT = {
    "O1": (lambda: optimised.optimum(minilm(), 1), "MatMul"),
    "O2": (lambda: optimised.optimum(minilm(), 2), "Attention"),
    "O3": (lambda: optimised.optimum(minilm(), 3), "FastGelu"),
    "multi_head": (
        lambda: optimised.optimum(minilm(), 2, use_multi_head_attention=True),
        "MultiHeadAttention",
    ),
    "transformer": (lambda: optimised.transformer(minilm()), "EmbedLayerNormalization"),
    "extended": (lambda: optimised.extended(minilm()), "BiasGelu"),
}
# With the algorithm of the products by weights, too.
LOSSY = {
    "O4": (lambda: optimised.optimum(minilm(), 4), "Attention", "gemm"),
    "dynamic": (lambda: optimised.dynamic(minilm(), "QUInt8"), "MatMulInteger", "integer_matmul"),
    "dynamic_extended": (
        lambda: optimised.extended(quantised.minilm()),
        "DynamicQuantizeMatMul",
        "integer_matmul",
    ),
    "dynamic_transformer": (
        lambda: optimised.dynamic(optimised.transformer(minilm())),
        "QAttention",
        "integer_matmul",
    ),
    "qdq": (lambda: static("QDQ", "QInt8", "QInt8"), "QuantizeLinear", "integer_matmul"),
    # These two have unsigned weights. Without VNNI, no setting keeps ONNX Runtime's QLinearMatMul
    # from saturating on signed ones.
    "qoperator": (
        lambda: static("QOperator", "QUInt8", "QUInt8"),
        "QLinearMatMul",
        "integer_matmul",
    ),
    "qdq_extended": (
        lambda: optimised.extended(static("QDQ", "QUInt8", "QUInt8")),
        "QLinearMatMul",
        "integer_matmul",
    ),
    "qdq_16_bits": (lambda: static("QDQ", "QUInt16", "QInt16"), "QuantizeLinear", "gemm"),
    "qdq_4_bits": (lambda: static("QDQ", "QUInt16", "QInt4"), "QuantizeLinear", "gemm"),
    "blocks_4_bits": (lambda: optimised.blocks(minilm()), "MatMulNBits", "matmul_nbits"),
    "blocks_8_bits": (lambda: optimised.blocks(minilm(), 8), "MatMulNBits", "matmul_nbits"),
    "blocks_rtn": (lambda: optimised.blocks(minilm(), rtn=True), "MatMulNBits", "matmul_nbits"),
    "blocks_qdq": (
        lambda: optimised.blocks(upgraded(), 4, "QDQ"),
        "DequantizeLinear",
        "matmul_nbits",
    ),
    "fp4": (lambda: optimised.bnb4(minilm(), 0), "MatMulBnb4", "gemm"),
    "nf4": (lambda: optimised.bnb4(minilm(), 1), "MatMulBnb4", "gemm"),
}


def written(path, operator):
    assert operator in {node.op_type for node in onnx.load(path).graph.node}
    return path


def algorithms(pair):
    return collections.Counter(step.algorithm.removeprefix("simd.") for step in pair.ours.steps())


def assert_is_fused(pair, product, attentions=LAYERS):
    ran = algorithms(pair)
    assert ran["attention"] + ran["fused_attention"] == attentions
    assert ran["layer_norm"] == 2 * LAYERS + 1
    # Queries, keys and values come from three products, or from one.
    assert ran[product] in {4 * LAYERS, 6 * LAYERS}
    pair.assert_ran_fast_kernels()


@pytest.mark.parametrize("name", EXACT)
def test_optimised_minilm_agrees_and_fuses(name):
    make, operator = EXACT[name]
    pair = Pair(written(make(), operator))
    for inputs in (samples.minilm_inputs(1, 9), SENTENCES):
        pair.run(inputs)
    assert_is_fused(pair, "gemm")
    assert algorithms(pair)["unary"] == 0, "a GELU is apart from its product"


def assert_converts_quickly(pair):
    naive = {step.op for step in pair.ours.steps() if step.algorithm == "naive"}
    assert not naive & {"QuantizeLinear", "DequantizeLinear"}


@functools.cache
def exact_tokens():
    return compare.onnx_runtime_outputs(minilm(), SENTENCES)[0]


def assert_no_worse(ours, exact, path, inputs):
    def onnx_runtime_result(exact_sums):
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.x64quantprecision", exact_sums)
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(path, options).run(None, inputs)[0]

    def error(result):
        return np.linalg.norm(result - exact)

    # Without VNNI its sums can saturate, and a larger error would make the limit lax.
    results = list(map(onnx_runtime_result, "01"))
    assert error(ours) <= compare.QUANTISED_FACTOR * min(map(error, results))
    # For the coarsest files, that limit is wide enough for an answer that ignores the input.
    theirs = min(results, key=lambda result: np.linalg.norm(ours - result))
    assert np.linalg.norm(ours - theirs) < 0.5 * np.linalg.norm(theirs - theirs.mean(axis=0))


def assert_as_close_as_onnx_runtime(tokens, path):
    assert_no_worse(tokens, exact_tokens(), path, SENTENCES)


@pytest.mark.parametrize("name", LOSSY)
def test_smaller_minilm_is_as_close_to_f32_as_in_onnx_runtime(name):
    make, operator, product = LOSSY[name]
    path = written(make(), operator)
    pair = Pair(path)
    assert_as_close_as_onnx_runtime(pair.ours.run_list(SENTENCES)[0], path)
    # A static QDQ file rounds the scores between attention's two products.
    assert_is_fused(pair, product, 0 if name.startswith("qdq") else LAYERS)
    assert_converts_quickly(pair)


def assert_classifies_as_well_as_onnx_runtime(pair, name, path):
    inputs = MODELS[name].inputs(len(samples.PHOTOGRAPHS))
    (exact,) = compare.onnx_runtime_outputs(MODELS[name].path(), inputs)
    assert_no_worse(pair.ours.run_list(inputs)[0], exact, path, inputs)


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2", "mobilenet_v3_large"])
def test_an_optimised_classifier_runs_the_steps_of_the_original(name):
    source, inputs = MODELS[name].path(), MODELS[name].inputs(2)
    original, pair = Pair(source), Pair(written(optimised.extended(source), "FusedConv"))
    compare.assert_close(pair.run(inputs), original.ours.run_list(inputs))
    assert algorithms(pair) == algorithms(original)


@pytest.mark.parametrize("form", quantised.FORMS)
def test_a_quantised_classifier_stays_in_codes_once_optimised(form):
    path = optimised.extended(quantised.classifier("mobilenet_v2", form))
    pair = Pair(written(path, "QLinearConv"))
    assert_classifies_as_well_as_onnx_runtime(pair, "mobilenet_v2", path)
    ran = algorithms(pair)
    assert (ran["integer_conv"], ran["integer_depthwise"]) == (35, 17)


def test_a_classifier_with_16_bit_activations_packs_its_weights():
    def calibration():
        return [{"input": samples.imagenet_batch(1)[..., ::-1].copy()}]

    path = optimised.static(MODELS["resnet18"].path(), calibration, "QDQ", "QUInt16", "QInt8")
    pair = Pair(path)
    assert_classifies_as_well_as_onnx_runtime(pair, "resnet18", path)
    assert_converts_quickly(pair)
    products = [step for step in pair.ours.steps() if "Conv" in step.op or "Gemm" in step.op]
    assert {step.algorithm.partition(".")[0] for step in products} == {"simd"}


def through_the_command(path, inputs, folder):
    for name, array in inputs.items():
        np.save(folder / f"{name}.npy", array)
    options = [f"--input={name}={folder / name}.npy" for name in inputs]
    run("tenon", "inspect", path)
    run("tenon", "run", path, *options, "--output-dir", folder / "outputs")
    return list(map(np.load, (folder / "outputs").iterdir()))


@pytest.mark.parametrize("name", ["O3", "extended"])
def test_the_command_runs_an_optimised_minilm(name, tmp_path):
    path = EXACT[name][0]()
    outputs = through_the_command(path, SENTENCES, tmp_path)
    compare.assert_close(outputs, compare.onnx_runtime_outputs(path, SENTENCES))


@pytest.mark.parametrize("name", ["O4", "dynamic_transformer", "qdq", "blocks_4_bits", "nf4"])
def test_the_command_runs_a_smaller_minilm(name, tmp_path):
    path = LOSSY[name][0]()
    assert_as_close_as_onnx_runtime(*through_the_command(path, SENTENCES, tmp_path), path)


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2"])
def test_the_command_runs_an_optimised_classifier(name, tmp_path):
    path, inputs = optimised.extended(MODELS[name].path()), MODELS[name].inputs(1)
    outputs = through_the_command(path, inputs, tmp_path)
    compare.assert_close(outputs, compare.onnx_runtime_outputs(path, inputs))
