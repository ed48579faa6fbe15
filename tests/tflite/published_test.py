"""Real files against LiteRT, on real pictures and sound."""

import numpy as np
import pytest

import tenon
from tests.tflite.litert import PLAIN, LiteRT, assert_agrees
from tests.tflite.published import FACE_WITH_ATTENTION, MEDIAPIPE, OTHERS, QUANTISED
from tests.tflite.stepwise import single_steps

MODELS = MEDIAPIPE | OTHERS | QUANTISED


@pytest.mark.parametrize("name", MODELS)
def test_models_agree_run_after_run(name):
    model = MODELS[name]
    runner, peer = tenon.Runner(tenon.Model(model.path())), model.reference(model.path())
    for feed in model.feeds():
        model.assert_agrees(runner.run_list(feed), peer.run(feed), feed)


@pytest.mark.parametrize("name", MODELS)
def test_no_step_is_naive_or_transposes(name):
    model = MODELS[name]
    runner = tenon.Runner(tenon.Model(model.path()))
    runner.run(model.feeds()[0])
    assert [step for step in runner.steps() if step.algorithm == "naive"] == []
    # An image leaves the model by a plain copy.
    copies = {
        step.node for step in runner.steps() if step.op == "Transpose" and step.algorithm != "view"
    }
    assert copies <= tenon.Model(model.path()).outputs.keys()
    if name in QUANTISED:
        assert {step.algorithm for step in runner.steps() if "Conv" in step.op} <= {
            "simd.integer_conv",
            "simd.integer_depthwise",
        }


@pytest.mark.parametrize("name", QUANTISED)
def test_each_quantised_step_is_within_one_code(name):
    model = QUANTISED[name]
    peer = LiteRT(model.path(), PLAIN, keeps_all=True)
    for feed in model.feeds()[:30]:
        peer.run(feed)
    for file, graph in single_steps(model.path()):
        step = tenon.Model(file)
        got = step.run(dict(zip(step.inputs, map(peer.tensor, graph.inputs), strict=True)))
        assert_agrees(list(got.values()), list(map(peer.tensor, graph.outputs)), codes=1)


def test_attention_refines_the_mesh_that_it_crops_around():
    outputs = tenon.Model(FACE_WITH_ATTENTION.path()).run(FACE_WITH_ATTENTION.feeds()[0])
    mesh = outputs["output_mesh_identity"].reshape(-1, 3)[:, :2]
    # The corners of each part, among its own points and among the mesh's.
    for name, own, in_mesh in (
        ("output_lips", [0, 10], [61, 291]),
        ("output_left_eye", [0, 8], [33, 133]),
        ("output_right_eye", [0, 8], [263, 362]),
    ):
        assert np.ptp(mesh[in_mesh, 0]) > 12
        assert np.abs(outputs[name].reshape(-1, 2)[own] - mesh[in_mesh]).max() < 2
