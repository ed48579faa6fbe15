"""Walks ONNX Runtime's own lists, so that an operator or attribute that it gains is noticed."""

import re
from pathlib import Path

import onnxruntime
import pytest
from onnxruntime.capi import onnxruntime_pybind11_state as registry

from tenon import catalog
from tests.onnx.microsoft import DOMAIN

SCHEMAS = {
    f"{schema.domain}.{schema.name}".lstrip("."): schema
    for schema in registry.get_all_operator_schema()
    if schema.domain == DOMAIN or schema.name == "SimplifiedLayerNormalization"
}
SUPPORTED = sorted(SCHEMAS.keys() & set(catalog.operators()))
# What the tools name and Tenon leaves out. docs/onnxruntime-files.md has the same list.
LEFT_OUT = {
    "a search, or a part of its decoder": (
        "BeamSearch WhisperBeamSearch GreedySearch Sampling DecoderMaskedMultiHeadAttention"
        " DecoderMaskedSelfAttention DynamicTimeWarping UnfoldTensor"
    ),
    "written only for a GPU": (
        "GatedRelativePositionBias PackedAttention PackedMultiHeadAttention PagedAttention"
        " RemovePadding RestorePadding QOrderedAttention QOrderedGelu QOrderedLayerNormalization"
        " QOrderedMatMul"
    ),
}


@pytest.mark.parametrize("name", SUPPORTED)
def test_has_every_operand_and_attribute(name):
    schema, ours = SCHEMAS[name], catalog.describe(name)
    assert {each.name for each in ours.attributes} >= schema.attributes.keys()
    assert (len(ours.inputs), len(ours.outputs)) == (len(schema.inputs), len(schema.outputs))


def test_has_every_operator_that_the_tools_name():
    root, named = Path(onnxruntime.__file__).parent, set()
    for path in [*root.glob("transformers/**/*.py"), *root.glob("quantization/**/*.py")]:
        # Shape inference knows of more operators than any tool writes.
        if "shape_infer" not in path.name:
            named.update(re.findall(r'"(\w+)"', path.read_text()))
    known = set(catalog.operators())
    missing = {
        schema.name
        for name, schema in SCHEMAS.items()
        if schema.name in named and not {name, schema.name} & known
    }
    assert missing == set(" ".join(LEFT_OUT.values()).split())
