"""f16 and bf16 graphs compute in f32, and round only where a value leaves or meets a Cast."""

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node as node

from tenon import TenonError
from tests.onnx import graphs

HALVES = pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
PASSES = pytest.mark.parametrize("passes", [True, False])
F16 = TensorProto.FLOAT16
# Its square is over f16's largest number, 65,504.
LARGE = np.array([600, 2], np.float16)


def normal(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape)


def typed(arrays, dtype):
    return {
        name: np.asarray(x, dtype if np.asarray(x).dtype.kind != "i" else None)
        for name, x in arrays.items()
    }


def run(nodes, inputs, constants=None, *, passes=True, **options):
    model = graphs.model_of(nodes, inputs, constants or {}, **options)
    return graphs.runner_of(model, passes=passes).run_list(inputs)


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def untyped_graph(nodes, inputs, outputs):
    ports = [map(helper.make_empty_tensor_value_info, names) for names in (inputs, outputs)]
    return helper.make_graph(nodes, "body", *map(list, ports))


LAYER_NORM = [
    node("ReduceMean", ["x"], ["mean"], axes=[-1]),
    node("Sub", ["x", "mean"], ["d"]),
    node("Pow", ["d", "two"], ["square"]),
    node("ReduceMean", ["square"], ["variance"], axes=[-1]),
    node("Add", ["variance", "epsilon"], ["safe"]),
    node("Sqrt", ["safe"], ["deviation"]),
    node("Div", ["d", "deviation"], ["normal"]),
]
ATTENTION = [
    node("MatMul", ["q", "k"], ["raw"]),
    node("Div", ["raw", "root"], ["scores"]),
    node("Cast", ["scores"], ["same"], to=TensorProto.FLOAT),
    node("Softmax", ["same"], ["weights"], axis=-1),
    node("MatMul", ["weights", "v"], ["y"]),
]
# Each is its nodes, inputs and constants.
FUSIONS = {
    "layer_norm": (
        [*LAYER_NORM, node("Mul", ["normal", "scale"], ["s"]), node("Add", ["s", "bias"], ["y"])],
        {"x": normal(3, 32)},
        {"two": 2.0, "epsilon": 1e-3, "scale": normal(32), "bias": normal(32)},
    ),
    "erf_gelu": (
        [
            node("MatMul", ["x", "w"], ["p"]),
            node("Div", ["p", "root"], ["scaled"]),
            node("Erf", ["scaled"], ["erf"]),
            node("Add", ["erf", "one"], ["gate"]),
            node("Mul", ["p", "gate"], ["gated"]),
            node("Mul", ["gated", "half"], ["y"]),
        ],
        {"x": normal(3, 32)},
        {"w": normal(32, 16), "root": 2**0.5, "one": 1.0, "half": 0.5},
    ),
    "tanh_gelu": (
        [
            node("Constant", [], ["literal"], value_float=0.044715),
            node("CastLike", ["literal", "x"], ["coefficient"]),
            node("Pow", ["x", "three"], ["cube"]),
            node("Mul", ["cube", "coefficient"], ["term"]),
            node("Add", ["x", "term"], ["sum"]),
            node("Mul", ["sum", "factor"], ["scaled"]),
            node("Tanh", ["scaled"], ["tanh"]),
            node("Add", ["tanh", "one"], ["gate"]),
            node("Mul", ["x", "half"], ["halved"]),
            node("Mul", ["halved", "gate"], ["y"]),
        ],
        {"x": normal(3, 32)},
        {"three": 3.0, "factor": (2 / np.pi) ** 0.5, "one": 1.0, "half": 0.5},
    ),
    "bottleneck": (
        [
            node("Conv", ["x", "expand"], ["a"]),
            node("BatchNormalization", ["a", "gamma", "beta", "beta", "gamma"], ["b"]),
            node("Clip", ["b", "zero", "six"], ["c"]),
            node("Conv", ["c", "depthwise"], ["d"], group=32, pads=[1] * 4),
            node("Relu", ["d"], ["e"]),
            node("Conv", ["e", "project"], ["y"]),
        ],
        {"x": normal(1, 8, 14, 14)},
        {
            "expand": normal(32, 8, 1, 1),
            "gamma": np.abs(normal(32)) + 1,
            "beta": normal(32),
            "zero": 0.0,
            "six": 6.0,
            "depthwise": normal(32, 1, 3, 3),
            "project": normal(8, 32, 1, 1),
        },
    ),
    "attention": (
        ATTENTION,
        {"q": normal(1, 2, 9, 16), "k": normal(1, 2, 16, 9), "v": normal(1, 2, 9, 8)},
        {"root": 4.0},
    ),
}


def in_dtype(nodes, dtype):
    """As ONNX Runtime's converter leaves them: each Cast to f32 is one to the new dtype."""
    to = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return [node("Cast", n.input, n.output, to=to) if n.op_type == "Cast" else n for n in nodes]


@HALVES
@pytest.mark.parametrize("name", FUSIONS)
def test_a_half_graph_is_its_f32_graph_rounded_once(name, half):
    nodes, inputs, constants = FUSIONS[name]
    inputs = typed(inputs, half)
    # Scalars keep their digits: GELU's get them back, and the others are exact enough.
    constants = {
        n: np.asarray(x, half if np.ndim(x) or n == "epsilon" else None)
        for n, x in constants.items()
    }
    results = []
    for dtype in (np.float32, half):
        given = typed(inputs, dtype)
        model = graphs.model_of(in_dtype(nodes, dtype), given, typed(constants, dtype), opset=17)
        runner = graphs.runner_of(model)
        (y,) = runner.run_list(given)
        results.append((y.astype(half), runner.steps()))
    (expected, (fused,)), (actual, steps) = results
    assert "+" in fused.op
    # A Cast joins the elementwise nodes beside it, which a product then cannot take.
    assert [op for step in steps for op in step.op.split("+") if op != "Cast"] == fused.op.split(
        "+"
    )
    assert sum(step.op != "Cast" for step in steps) <= 2
    assert all(step.algorithm.startswith("simd.") for step in [fused, *steps])
    assert y.dtype == half
    assert_same(actual, expected)


@PASSES
def test_a_spelled_layer_normalisation_does_not_overflow(passes):
    x = np.array([600, 1, -2, 3], np.float16)
    nodes = [*LAYER_NORM, node("Identity", ["normal"], ["y"])]
    constants = typed({"two": 2.0, "epsilon": 1e-5}, np.float16)
    (y,) = run(nodes, {"x": x}, constants, passes=passes, opset=14)
    np.testing.assert_allclose(y, [1.732, -0.576, -0.587, -0.568], atol=1e-3)


@PASSES
def test_attention_takes_raw_scores_beyond_f16(passes):
    inputs = typed({"q": np.full((1, 2, 16), 100.0), "k": np.full((1, 16, 2), 100.0)}, np.float16)
    inputs["v"] = np.array([[[1], [3]]], np.float16)
    nodes, constants = in_dtype(ATTENTION, np.float16), {"root": np.float16(4)}
    (y,) = run(nodes, inputs, typed(constants, np.float16), passes=passes)
    assert_same(y, np.full((1, 2, 1), 2, np.float16))


@PASSES
@pytest.mark.parametrize(
    ("rounding", "expected"),
    [
        ([node("Cast", ["wide"], ["narrow"], to=F16)], [np.inf, 2]),
        ([node("CastLike", ["wide", "x"], ["narrow"])], [np.inf, 2]),
        ([node("Cast", ["square"], ["narrow"], to=F16)], [600, 2]),
        (
            [
                node("BitCast", ["square"], ["bits"], to=TensorProto.UINT16),
                node("BitCast", ["bits"], ["narrow"], to=F16),
            ],
            [np.inf, 2],
        ),
    ],
)
def test_only_a_cast_from_another_dtype_rounds(rounding, expected, passes):
    nodes = [
        node("Mul", ["x", "x"], ["square"]),
        node("Cast", ["square"], ["wide"], to=TensorProto.FLOAT),
        *rounding,
        node("Div", ["narrow", "x"], ["y"]),
    ]
    outputs = ("y", "square", "wide")
    y, square, wide = run(nodes, {"x": LARGE}, outputs=outputs, passes=passes, opset=26)
    assert_same(y, np.array(expected, np.float16))
    assert_same(square, np.array([np.inf, 4], np.float16))
    assert_same(wide, np.array([360000, 4], np.float32))


def test_a_cast_rounds_integers_and_constants():
    nodes = [
        node("Cast", ["n"], ["a"], to=F16),
        node("Cast", ["constant"], ["b"], to=F16),
        node("Add", ["a", "b"], ["sum"]),
        node("Cast", ["sum"], ["y"], to=TensorProto.FLOAT),
    ]
    (y,) = run(nodes, {"n": np.array([2049])}, {"constant": np.array(1 + 2**-12, np.float32)})
    assert_same(y, np.array([2048 + 1], np.float32))


SQUARE = node("Mul", ["x", "x"], ["square"])
BRANCH = untyped_graph([node("Mul", ["square", "one"], ["same"])], [], ["same"])
CARRIERS = {
    "if": [node("If", ["yes"], ["kept"], then_branch=BRANCH, else_branch=BRANCH)],
    "loop": [
        node(
            "Loop",
            ["trips", "", "one"],
            ["kept"],
            body=untyped_graph([node("Mul", ["p", "x"], ["q"])], ["i", "go", "p"], ["go", "q"]),
        )
    ],
    "scan": [
        node(
            "Scan",
            ["square"],
            ["kept"],
            num_scan_inputs=1,
            body=untyped_graph([node("Abs", ["p"], ["q"])], ["p"], ["q"]),
        )
    ],
    "sequence": [
        node("SequenceEmpty", [], ["empty"], dtype=F16),
        node("SequenceInsert", ["empty", "square"], ["list"]),
        node("ConcatFromSequence", ["list"], ["kept"], axis=0),
    ],
    "optional": [
        node("Optional", ["square"], ["maybe"]),
        node("OptionalGetElement", ["maybe"], ["kept"]),
    ],
    "dequantized": [
        node("DequantizeLinear", ["codes", "scale"], ["part"], output_dtype=F16),
        node("Add", ["part", "tail"], ["kept"]),
    ],
}


@PASSES
@pytest.mark.parametrize("name", CARRIERS)
def test_nothing_rounds_on_the_way(name, passes):
    constants = {
        "one": np.ones(2, np.float16),
        "trips": np.array(2),
        "codes": np.array([100, 0], np.int8),
        "scale": np.array(3600, np.float16),
        "tail": np.array([0, 4], np.float16),
    }
    nodes = [SQUARE, *CARRIERS[name], node("Div", ["kept", "x"], ["y"])]
    inputs = {"x": LARGE, "yes": np.array(True)}
    assert_same(run(nodes, inputs, constants, passes=passes, opset=23)[0], LARGE)


def test_sequences_and_optionals_enter_and_leave_as_halves():
    tensor = helper.make_tensor_type_proto(F16, None)
    maybe = helper.make_optional_type_proto(helper.make_sequence_type_proto(tensor))
    root = [node("Mul", ["p", "p"], ["square"]), node("Sqrt", ["square"], ["q"])]
    mapped = [
        node("OptionalGetElement", ["x"], ["list"]),
        node("SequenceMap", ["list"], ["roots"], body=untyped_graph(root, ["p"], ["q"])),
    ]
    nodes = [
        node("OptionalHasElement", ["x"], ["given"]),
        node(
            "If",
            ["given"],
            ["y"],
            then_branch=untyped_graph(mapped, [], ["roots"]),
            else_branch=untyped_graph([node("Identity", ["x"], ["same"])], [], ["same"]),
        ),
    ]
    model = graphs.model_of(nodes, {}, {})
    model.graph.input.append(helper.make_value_info("x", maybe))
    runner = graphs.runner_of(model)
    ((first, second),) = runner.run_list({"x": [LARGE, -LARGE]})
    assert_same(first, LARGE)
    assert_same(second, LARGE)
    assert runner.run_list({"x": None}) == [None]
    assert runner.run_list({"x": []}) == [[]]


def test_an_embedding_is_widened_after_its_rows_are_picked():
    table = normal(100, 8).astype(np.float16)
    nodes = [node("Gather", ["table", "ids"], ["rows"]), node("Neg", ["rows"], ["y"])]
    inputs = {"ids": np.array([7, 3])}
    runner = graphs.runner_of(graphs.model_of(nodes, inputs, {"table": table}))
    assert_same(runner.run_list(inputs)[0], -table[[7, 3]])
    assert [step.op for step in runner.steps()] == ["Gather", "Cast+Neg+Cast"]


def test_an_input_without_a_dtype_may_be_a_half():
    nodes = [node("Add", ["x", "zero"], ["a"]), node("Mul", ["a", "a"], ["b"])]
    model = graphs.model_of([*nodes, node("Sqrt", ["b"], ["y"])], {}, {})
    model.graph.input.append(onnx.ValueInfoProto(name="x"))
    model.graph.initializer.append(numpy_helper.from_array(np.zeros(2, np.float16), "zero"))
    assert_same(graphs.runner_of(model).run_list({"x": LARGE})[0], LARGE)


def test_clashing_dtypes_are_still_refused():
    with pytest.raises(TenonError, match="f16"):
        run([node("Add", ["x", "z"], ["y"])], {"x": LARGE, "z": LARGE.astype(np.float32)})
