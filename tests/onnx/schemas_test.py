"""Walks every version of every operator that ONNX defines, so that a gap cannot go unnoticed."""

import numpy as np
import onnx
import pytest
from onnx import AttributeProto, TensorProto, defs, helper
from onnxruntime.capi import _pybind_state as onnx_runtime

from tenon import TenonError, catalog
from tenon._dtypes import NAMES
from tenon.catalog import AttributeType
from tests.onnx.forms import floats, parsed
from tests.onnx.graphs import runner_of

NEED_STRINGS_OR_IMAGES = {
    "ImageDecoder",
    "RegexFullMatch",
    "StringConcat",
    "StringNormalizer",
    "StringSplit",
}
STRING_ATTRIBUTES = {"pool_strings", "value_string", "value_strings"}
MISSING_DTYPES = {TensorProto.STRING, TensorProto.COMPLEX64, TensorProto.COMPLEX128}
DTYPE_DEFAULTS = {"f32": TensorProto.FLOAT, "i32": TensorProto.INT32, "u8": TensorProto.UINT8}
RENAMED = {"Scatter": "ScatterElements", "Upsample": "Resize"}

# These schemas do not say what the operator does without them.
NEEDED_THOUGH_OPTIONAL = {"LpPool-1": {"kernel_shape"}, "Reshape-1": {"shape"}}
# Defaults that are not today's. An upgrade supplies each, and a test of old forms holds it.
CHANGED_DEFAULTS = {
    "GRU-1 direction",
    "GridSample-16 mode",
    "Hardmax-1 axis",
    "Hardmax-11 axis",
    "LogSoftmax-1 axis",
    "LogSoftmax-11 axis",
    "Selu-1 alpha",
    "Selu-1 gamma",
    "Softmax-1 axis",
    "Softmax-11 axis",
}
# Inputs that had the data's dtype, and that an upgrade casts.
CAST_INPUTS = {"Split-1 split", "Tile-1 tiles", "Tile-1 axis"}

FLOAT8 = {17, 18, 19, 20}
# What ONNX allows and Tenon lacks. ONNX Runtime has no kernels for these either.
LACKING_DTYPES = {
    "Col2Im-18 input": {TensorProto.BOOL},
    "Erf-9 input": {2, 3, 4, 5, 6, 7, 12, 13},  # The integers, which Erf-13 withdrew.
    "QLinearMatMul-21 a": FLOAT8,
    "QLinearMatMul-21 a_zero_point": FLOAT8,
    "QLinearMatMul-21 b": FLOAT8,
    "QLinearMatMul-21 b_zero_point": FLOAT8,
    "QLinearMatMul-21 y_zero_point": FLOAT8,
}
# They pass values on, and the catalog lists only the plain dtypes. They take 8-bit floats too, and
# no packed dtype.
PASS_VALUES_ON = {"Loop", "Optional", "OptionalGetElement", "OptionalHasElement", "Scan"}

SCHEMAS = sorted(
    (
        schema
        for schema in defs.get_all_schemas_with_history()
        if not schema.domain and schema.name not in NEED_STRINGS_OR_IMAGES
    ),
    key=lambda schema: (schema.name, schema.since_version),
)
OPTIONAL = defs.OpSchema.FormalParameterOption.Optional


def label(schema):
    return f"{schema.name}-{schema.since_version}"


each_schema = pytest.mark.parametrize("schema", SCHEMAS, ids=label)


def described(schema):
    """Today's operator. Constant has none: it is a constant of the graph."""
    if schema.name == "Constant":
        return catalog.Operator("", [], [], [], [])
    return catalog.describe(RENAMED.get(schema.name, schema.name))


def sample(schema, name):
    """A valid value for an attribute."""
    attribute = schema.attributes[name]
    if attribute.default_value.type:
        return helper.make_attribute(name, helper.get_attribute_value(attribute.default_value))
    known = {info.name: info for info in described(schema).attributes}
    choices = ",".join(known[name].choices) if name in known else ""
    one = onnx.numpy_helper.from_array(np.ones(1, np.float32))
    first = onnx.numpy_helper.from_array(np.zeros(1, np.int64))
    ports = [helper.make_empty_tensor_value_info("v")]
    values = {
        AttributeProto.INT: 1,
        AttributeProto.FLOAT: 1.0,
        AttributeProto.STRING: "FLOAT" if name == "to" else choices.split(",")[0] or "text",
        AttributeProto.INTS: [1],
        AttributeProto.FLOATS: [1.0],
        AttributeProto.STRINGS: ["Tanh"],
        AttributeProto.TENSOR: one,
        AttributeProto.SPARSE_TENSOR: helper.make_sparse_tensor(one, first, [2]),
        AttributeProto.GRAPH: helper.make_graph([], "body", ports, ports),
        AttributeProto.TYPE_PROTO: helper.make_tensor_type_proto(TensorProto.FLOAT, None),
    }
    return helper.make_attribute(name, values[int(attribute.type)])


def load(name, opset, inputs, outputs, attributes):
    """The inputs have no types, so this checks the node's form and nothing more."""
    node = helper.make_node(name, inputs, outputs)
    node.attribute.extend(attributes)
    ports = [
        [helper.make_empty_tensor_value_info(each) for each in names if each]
        for names in (inputs, outputs)
    ]
    graph = helper.make_graph([node], "form", *ports)
    runner_of(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]))


def names_of(operands, prefix, *, optional):
    names = [
        f"{prefix}{index}" if optional or operand.option != OPTIONAL else ""
        for index, operand in enumerate(operands)
    ]
    return names if any(names) or prefix == "x" else [f"{prefix}0"]


def load_schema(schema, *, optional_operands=False, attribute=None):
    names = {name for name, each in schema.attributes.items() if each.required} | {attribute}
    if schema.name == "Constant":
        names = {attribute or "value"}
    names |= NEEDED_THOUGH_OPTIONAL.get(label(schema), set())
    load(
        schema.name,
        schema.since_version,
        names_of(schema.inputs, "x", optional=optional_operands),
        names_of(schema.outputs, "y", optional=optional_operands),
        [sample(schema, name) for name in names if name],
    )


def test_the_newest_opset_is_the_one_that_is_known():
    newest = defs.onnx_opset_version()
    load("Relu", newest, ["x"], ["y"], [])
    with pytest.raises(TenonError, match=f"later than {newest}"):
        load("Relu", newest + 1, ["x"], ["y"], [])


@each_schema
def test_it_loads_with_and_without_its_optional_operands(schema):
    load_schema(schema)
    load_schema(schema, optional_operands=True)


@each_schema
def test_each_attribute_is_taken(schema):
    for name in schema.attributes.keys() - STRING_ATTRIBUTES:
        load_schema(schema, attribute=name)


def default_of(info):
    text = info.default
    if text in DTYPE_DEFAULTS:
        return DTYPE_DEFAULTS[text]
    if info.type in (AttributeType.STRING, AttributeType.STRINGS):
        return text.encode()
    return [float(word) for word in text.split(",") if word]


def test_defaults_are_the_same_or_upgraded():
    changed = set()
    for schema in SCHEMAS:
        for info in described(schema).attributes:
            theirs = schema.attributes.get(info.name)
            if theirs is None or not theirs.default_value.type or not info.default:
                continue
            wanted = helper.get_attribute_value(theirs.default_value)
            ours = default_of(info)
            if not (
                ours == wanted if isinstance(ours, bytes) else np.allclose(ours, wanted, 1e-7, 0)
            ):
                changed.add(f"{label(schema)} {info.name}")
    assert changed == CHANGED_DEFAULTS


def allowed_dtypes(operand):
    """Of tensors, and of those in a sequence or an optional."""
    names = {kind.rpartition("(")[2].rstrip(")") for kind in operand.types if "map" not in kind}
    return {TensorProto.DataType.Value(name.upper()) for name in names} - MISSING_DTYPES


@each_schema
def test_each_input_takes_each_dtype(schema):
    inputs = described(schema).inputs
    if label(schema) in ("Resize-10", "Upsample-9", "Upsample-10"):
        inputs = [inputs[0], inputs[2]]
    for index, operand in enumerate(schema.inputs):
        if f"{label(schema)} {operand.name}" in CAST_INPUTS:
            continue
        taken = inputs[min(index, len(inputs) - 1)].dtypes
        lacking = {dtype for dtype in allowed_dtypes(operand) if NAMES[dtype] not in taken}
        if schema.name in PASS_VALUES_ON:
            lacking = {dtype for dtype in lacking if dtype <= TensorProto.BFLOAT16}
        assert lacking == LACKING_DTYPES.get(f"{label(schema)} {operand.name}", set()), operand.name


@pytest.mark.parametrize("dtype", sorted(FLOAT8))
@pytest.mark.parametrize(
    "node",
    [
        'b = Loop <body = g (int64 i, bool c, v) => (bool c, w) { w = Identity(v) }> (n, "", a)',
        "b = Scan <num_scan_inputs = 1, body = g (v) => (w) { w = Identity(v) }> (a)",
        "held = Optional(a)  b = OptionalGetElement(held)",
    ],
)
def test_8_bit_floats_are_passed_on(node, dtype):
    x = floats(1.5, -2)
    text = f"""g (float[2] x, int64 n) => (y) {{
      a = Cast <to = {dtype}> (x)
      {node}
      y = Cast <to = 1> (b)
    }}"""
    parsed(text, 28, x=x, n=np.array(2)).expect([x])


def test_what_onnx_runtime_adds_to_the_domain_is_known():
    kernels = {
        kernel.op_name
        for kernel in onnx_runtime.get_all_opkernel_def()
        if not kernel.domain and kernel.provider == "CPUExecutionProvider"
    }
    added = kernels - {schema.name for schema in SCHEMAS} - NEED_STRINGS_OR_IMAGES
    assert "ImageScaler" in added
    for name in added - set(catalog.operators()):
        # It gets as far as its operands, where an unknown operator would be unsupported.
        with pytest.raises(TenonError, match="INVALID"):
            load(name, 9, [f"x{index}" for index in range(9)], ["y"], [])
