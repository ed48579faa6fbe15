"""ONNX's node cases, relabelled as each older opset at which ONNX Runtime still runs them.

Their stored outputs hold for one opset only, so ONNX Runtime gives the answer. A change of meaning
that has no upgrade shows here without anybody having thought of it.
"""

from collections import defaultdict

import numpy as np
import onnx
from onnx import defs, helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

from tenon import TenonError
from tests.onnx.cases import all_cases
from tests.onnx.forms import Form

VERSIONS = defaultdict(list)
for each in defs.get_all_schemas_with_history():
    if not each.domain:
        VERSIONS[each.name].append(each.since_version)

# ONNX Runtime has no kernels for most operators before this.
OLDEST = 7

PLAIN_DTYPES = set(range(onnx.TensorProto.FLOAT, onnx.TensorProto.COMPLEX64)) - {
    onnx.TensorProto.STRING
}
NOT_AT_THAT_OPSET = (
    errors.Fail,
    errors.InvalidArgument,
    errors.InvalidGraph,
    errors.NotImplemented,
    errors.RuntimeException,
)
RANDOM = ("bernoulli", "training_dropout")
# At every opset, ONNX Runtime gives other results than these cases hold.
WRONG_IN_ONNX_RUNTIME = (
    "averagepool_1d_dilations_same",
    "mvn_zero_variance",
    "scatter_elements_mean",
    "scatternd_mean",
)


def relabelled(model, inputs, opset):
    """Inputs that were attributes at that opset become attributes."""
    old = onnx.ModelProto.FromString(model.SerializeToString())
    old.ir_version = 10
    old.opset_import[0].version = opset
    (node,) = old.graph.node
    before = defs.get_schema(node.op_type, opset)
    for operand, name in zip(defs.get_schema(node.op_type).inputs, node.input, strict=False):
        attribute = before.attributes.get(operand.name.lower().removeprefix("constant_"))
        if attribute and name in inputs:
            values = inputs[name].ravel().tolist()
            value = values if attribute.type.name.endswith("S") else values[0]
            if attribute.type.name == "FLOAT":
                value = float(value)
            node.attribute.append(
                helper.make_attribute(attribute.name, value, None, attribute.type)
            )
    del node.input[before.max_input :]
    for port in old.graph.output:
        port.ClearField("type")
    return Form(old, inputs)


def older_forms(case):
    model = onnx.load(case.folder / "model.onnx")
    values = case.first_inputs()
    for port in (*model.graph.input, *model.graph.output):
        if port.type.tensor_type.elem_type not in PLAIN_DTYPES:
            return
    inputs = {port.name: x for port, x in zip(model.graph.input, values, strict=True)}
    versions = VERSIONS[model.graph.node[0].op_type]
    for opset in sorted({max(version, OLDEST) for version in versions}):
        if opset < model.opset_import[0].version:
            yield relabelled(model, inputs, opset)


def agree(actual, wanted, case):
    if (actual.dtype, actual.shape) != (wanted.dtype, wanted.shape):
        return False
    if wanted.dtype.kind != "f":
        return np.array_equal(actual, wanted)
    # ONNX Runtime's sums, as in a DFT, err by a share of the largest result.
    floor = 1e-5 * float(np.abs(wanted[np.isfinite(wanted)]).max(initial=1))
    return np.allclose(actual, wanted, case.rtol, max(case.atol, floor), equal_nan=True)


def test_they_give_what_onnx_runtime_gives():
    compared = 0
    faults = []
    for case in all_cases():
        suite, _, name = case.name.partition("/test_")
        if suite != "node" or name.startswith(RANDOM + WRONG_IN_ONNX_RUNTIME):
            continue
        if len(case.graph.node) != 1 or case.graph.node[0].domain:
            continue
        for old in older_forms(case):
            try:
                expected = old.in_onnx_runtime()
            except NOT_AT_THAT_OPSET:
                continue
            compared += 1
            try:
                pairs = zip(old.run(), expected, strict=True)
                if not all(agree(actual, wanted, case) for actual, wanted in pairs):
                    faults.append(f"{name} as {old}")
            except TenonError as error:
                faults.append(f"{name} as {old}: {error}")
    assert not faults, "\n".join(faults)
    assert compared > 1900
