"""Weights of f16, bf16 and int8 are never all held as f32. A memory limit holds loads to that."""

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx.helper import make_node as node

from tenon import Context
from tests.onnx import graphs

RANDOM = np.random.default_rng(0)
WIDTH, LAYERS = 256, 32
F32_BYTES = 4 * LAYERS * WIDTH * WIDTH


def normal(*shape, dtype=np.float32):
    return (RANDOM.standard_normal(shape) / np.sqrt(shape[0])).astype(dtype)


def codes(*shape, dtype=np.int8):
    limits = ml_dtypes.iinfo(dtype)
    return RANDOM.integers(limits.min, limits.max + 1, shape).astype(dtype)


def layers(weights):
    names = ["x", *(f"h{i}" for i in range(1, LAYERS)), "y"]
    return [node("MatMul", [names[i], f"{weights}{i}"], [names[i + 1]]) for i in range(LAYERS)]


def run(model, inputs, limit=0, passes=True):
    context = Context(threads=1, memory_limit=int(limit))
    runner = graphs.runner_of(model, context, passes=passes)
    return runner.run_list(inputs)[0], runner.steps()


def assert_close(actual, expected, tolerance):
    limit = tolerance * np.abs(expected).max()
    np.testing.assert_allclose(actual.astype(np.float32), expected, atol=limit, rtol=0)


@pytest.mark.parametrize("passes", [True, False])
@pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("form", ["half", "cast", "branch"])
def test_half_weights_are_widened_one_at_a_time(form, half, passes):
    weights = {f"w{i}": normal(WIDTH, WIDTH, dtype=half) for i in range(LAYERS)}
    x, nodes = normal(2, WIDTH, dtype=half), layers("w")
    inputs = {"x": x}
    if form == "cast":
        casts = [node("Cast", [name], [f"wide_{name}"], to=TensorProto.FLOAT) for name in weights]
        nodes, inputs = casts + layers("wide_w"), {"x": x.astype(np.float32)}
    elif form == "branch":
        then, otherwise = (
            helper.make_graph(body, "body", [], [helper.make_empty_tensor_value_info("y")])
            for body in (nodes, [node("Neg", ["x"], ["y"])])
        )
        nodes = [
            node("If", ["yes"], ["z"], then_branch=then, else_branch=otherwise),
        ]
        inputs["yes"] = np.array(True)
    model = graphs.model_of(nodes, inputs, weights, outputs=nodes[-1].output)
    # The narrow and the wide forms together would take 1.5.
    y, steps = run(model, inputs, 1.2 * F32_BYTES, passes)
    expected = np.linalg.multi_dot([m.astype(np.float64) for m in (x, *weights.values())])
    assert_close(y, expected, 2**-8)
    if form != "branch":
        assert [step.algorithm for step in steps if step.op != "Cast"] == ["simd.gemm"] * LAYERS


def test_large_half_weights_get_the_fusions_of_f32_ones():
    nodes = [
        node("Conv", ["x", "first"], ["a"]),
        node("Mul", ["a", "gain"], ["b"]),
        node("Conv", ["b", "second"], ["c"]),
        node("Add", ["c", "x"], ["d"]),
        node("Flatten", ["d"], ["e"]),
        node("MatMul", ["e", "matrix"], ["f"]),
        node("Add", ["f", "bias"], ["g"]),
        node("Sigmoid", ["g"], ["h"]),
        node("Mul", ["h", "factors"], ["i"]),
        node("Transpose", ["i"], ["y"]),
    ]
    shapes = {"first": (64, 64, 1, 1), "gain": (64, 1, 1), "second": (64, 64, 1, 1), "bias": (64,)}
    shapes |= {"matrix": (256, 64), "factors": (64, 64), "x": (1, 64, 2, 2)}
    arrays = {name: normal(*shape, dtype=np.float16) for name, shape in shapes.items()}
    results = []
    for dtype in (np.float32, np.float16):
        constants = {name: array.astype(dtype) for name, array in arrays.items()}
        inputs = {"x": constants.pop("x")}
        y, steps = run(graphs.model_of(nodes, inputs, constants), inputs)
        results.append(y.astype(np.float16))
        labels = [step.op for step in steps if step.op != "Cast"]
        assert labels == ["Conv+Mul", "Conv+Add", "Flatten", "MatMul+Add+Sigmoid+Mul", "Transpose"]
    np.testing.assert_array_equal(*results)


def test_int8_weights_stay_as_codes():
    constants = {f"q{i}": codes(WIDTH, WIDTH) for i in range(LAYERS)}
    nodes = [node("DequantizeLinear", [f"q{i}", "scale"], [f"w{i}"]) for i in range(LAYERS)]
    constants["scale"] = np.full(WIDTH, 1 / 74 / np.sqrt(WIDTH), np.float32)
    inputs = {"x": normal(2, WIDTH)}
    model = graphs.model_of(nodes + layers("w"), inputs, constants)
    y, steps = run(model, inputs, 0.6 * F32_BYTES)
    assert_close(y, graphs.onnx_runtime_outputs(model, inputs)[0], 1e-5)
    assert [step.algorithm for step in steps] == ["simd.matmul_nbits"] * LAYERS


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, ml_dtypes.int4])
@pytest.mark.parametrize("scaled_by", ["tensor", "column", "block", "row"])
@pytest.mark.parametrize("form", ["matmul", "transpose", "gemm"])
def test_each_spelling_of_a_dequantised_product(form, scaled_by, dtype):
    depth, columns, transposed = 75, 75, form != "matmul"
    shape = {"tensor": (), "column": (columns,), "block": (3, columns), "row": (depth,)}[scaled_by]
    shape = shape[::-1] if transposed else shape
    constants = {
        "q": codes(depth, columns, dtype=dtype),
        "scale": RANDOM.uniform(0.5, 1, shape).astype(np.float32),
        "zero": codes(*shape, dtype=dtype),
        "bias": normal(columns),
    }
    axis = int((scaled_by == "column") != transposed)
    size = 32 if scaled_by == "block" else 0
    nodes = [node("DequantizeLinear", ["q", "scale", "zero"], ["w"], axis=axis, block_size=size)]
    nodes += {
        "matmul": [node("MatMul", ["x", "w"], ["y"])],
        "transpose": [node("Transpose", ["w"], ["t"]), node("MatMul", ["x", "t"], ["y"])],
        "gemm": [node("Gemm", ["x", "w", "bias"], ["y"], transB=1)],
    }[form]
    inputs = {"x": normal(5, depth)}
    model = graphs.model_of(nodes, inputs, constants)
    y, (step,) = run(model, inputs)
    assert_close(y, graphs.onnx_runtime_outputs(model, inputs)[0], 1e-5)
    assert step.algorithm == ("simd.gemm" if scaled_by == "row" else "simd.matmul_nbits")


@pytest.mark.parametrize("widening", ["Cast", "DequantizeLinear"])
def test_a_table_is_widened_after_its_rows_are_picked(widening):
    rows = LAYERS * WIDTH
    if widening == "Cast":
        constants = {"q": normal(rows, WIDTH, dtype=np.float16)}
        widen = node("Cast", ["q"], ["table"], to=TensorProto.FLOAT)
    else:
        constants = {"q": codes(rows, WIDTH), "scale": np.array(0.1, np.float32), "zero": codes()}
        widen = node("DequantizeLinear", ["q", "scale", "zero"], ["table"])
    inputs = {"ids": np.array([[7, -1, 0]])}
    model = graphs.model_of([widen, node("Gather", ["table", "ids"], ["y"])], inputs, constants)
    y, steps = run(model, inputs, 0.6 * F32_BYTES)
    np.testing.assert_array_equal(y, graphs.onnx_runtime_outputs(model, inputs)[0], strict=True)
    assert [step.op for step in steps] == ["Gather", widening]
