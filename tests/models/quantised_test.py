"""Statically quantised classifiers, in each form that ONNX Runtime's quantiser writes."""

import functools

import numpy as np
import onnxruntime
import pytest

from tests.models import compare, quantised, samples
from tests.models.pair import Pair
from tests.models.zoo import CLASSIFIERS

# A single code that rounds the other way changes many later ones, so errors are judged over all
# the photographs together.
IMAGES = samples.imagenet_batch(len(samples.PHOTOGRAPHS))


@functools.cache
def f32_logits(name):
    return compare.onnx_runtime_outputs(CLASSIFIERS[name].path(), {"input": IMAGES})[0]


def onnx_runtime_logits(path):
    options = onnxruntime.SessionOptions()
    # Without VNNI its sums otherwise saturate, and the larger error would make the limit lax.
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options).run(None, {"input": IMAGES})[0]


@pytest.mark.parametrize("per_channel", [False, True], ids=["per_tensor", "per_channel"])
@pytest.mark.parametrize("form", quantised.FORMS)
@pytest.mark.parametrize("name", ["resnet50", "mobilenet_v2"])
def test_is_as_close_to_f32_as_in_onnx_runtime(name, form, per_channel):
    path = quantised.classifier(name, form, per_channel)
    pair, exact, theirs = Pair(path), f32_logits(name), onnx_runtime_logits(path)
    limit = compare.QUANTISED_FACTOR * np.linalg.norm(theirs - exact)
    for batches in (IMAGES[:, None], IMAGES[None]):
        ours = np.concatenate([pair.ours.run_list({"input": batch})[0] for batch in batches])
        assert ours.shape == exact.shape
        assert np.linalg.norm(ours - exact) <= limit
        # One scale for each weight tensor ruins ResNet-50 in any engine, and its limit is then
        # wide enough for an answer that ignores the photograph. This one is not.
        assert np.linalg.norm(ours - theirs) < 0.5 * np.linalg.norm(theirs - theirs.mean(axis=0))
        pair.assert_ran_fast_kernels()
        # Dequantising and convolving in f32 would pass all of the above.
        convolutions = {step.algorithm for step in pair.ours.steps() if "Conv" in step.op}
        depthwise = {"simd.integer_depthwise"} if name == "mobilenet_v2" else set()
        assert convolutions == {"simd.integer_conv"} | depthwise
