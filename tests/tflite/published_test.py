"""Real files against LiteRT, on real pictures and sound."""

import copy

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import tenon
from tests.tflite.litert import PLAIN, WITH_XNNPACK, LiteRT, assert_agrees
from tests.tflite.published import FACE_WITH_ATTENTION, MEDIAPIPE, OTHERS, QUANTISED
from tests.tflite.writer import packed

MODELS = MEDIAPIPE | OTHERS | QUANTISED
STATEFUL = {"CALL_ONCE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"}


@pytest.mark.parametrize("name", MODELS)
def test_models_agree_run_after_run(name):
    model = MODELS[name]
    runner, peer = tenon.Runner(tenon.Model(model.path())), LiteRT(model.path(), WITH_XNNPACK)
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


def single_steps(path):
    """Each operator as a model of its own, with the indices of its inputs and outputs."""
    whole = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    main = whole.subgraphs[0]
    stateful = {getattr(schema.BuiltinOperator, name) for name in STATEFUL}
    for op in main.operators:
        if whole.operatorCodes[op.opcodeIndex].builtinCode in stateful:
            continue
        used = {main.tensors[index].buffer for index in op.inputs if index >= 0}
        part, graph = copy.copy(whole), copy.copy(main)
        part.buffers = [b if i in used else schema.BufferT() for i, b in enumerate(whole.buffers)]
        fed = [i for i in op.inputs if i >= 0 and part.buffers[main.tensors[i].buffer].data is None]
        graph.operators, graph.inputs, graph.outputs = [op], list(dict.fromkeys(fed)), op.outputs
        part.subgraphs, part.metadata, part.signatureDefs = [graph], None, None
        yield packed(part), graph.inputs, graph.outputs


@pytest.mark.parametrize("name", QUANTISED)
def test_each_quantised_step_is_within_one_code(name):
    model = QUANTISED[name]
    peer = LiteRT(model.path(), PLAIN, keeps_all=True)
    for feed in model.feeds()[:30]:
        peer.run(feed)
    for file, inputs, outputs in single_steps(model.path()):
        step = tenon.Model(file)
        got = step.run(dict(zip(step.inputs, map(peer.tensor, inputs), strict=True)))
        assert_agrees(list(got.values()), [peer.tensor(index) for index in outputs], codes=1)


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
