"""What a caller sees of a file: its ports, its variables, and its faults."""

import threading

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import tenon
from tenon import Status, TenonError
from tests.tflite.cases.case import INT8, UINT8, drawn, reals
from tests.tflite.cases.stateful import running_total
from tests.tflite.litert import LiteRT, assert_agrees
from tests.tflite.writer import File, Subgraph, options

ONES = {"x": np.ones(3, np.float32)}


def convolution(shape=(1, 4, 4, 3)):
    graph = File().main
    inputs = [graph.input("float32", shape, "image"), graph.constant(reals(2, 3, 3, 3))]
    settings = options("Conv2D", strideH=2, strideW=2)
    sums = graph.op("CONV_2D", [*inputs, graph.constant(reals(2))], settings, shape=(1, 2, 2, 2))
    graph.entry.tensors[sums].name = "sums"
    return graph.give(graph.op("RELU", [sums], shape=(1, 2, 2, 2))).file


def refusal(file, **load):
    with pytest.raises(TenonError) as caught:
        tenon.Model(bytes(file), **load)
    return caught.value


def test_content_tells_the_format(tmp_path):
    file, feed = bytes(convolution()), {"image": reals(1, 4, 4, 3)}
    # Labels are often appended as a zip archive.
    (path := tmp_path / "model.onnx").write_bytes(file + b"PK\5\6" + bytes(18))
    assert_agrees(list(tenon.Model(path).run(feed).values()), LiteRT(file).run(feed))


def test_ports_keep_their_names_shapes_and_scales():
    graph = File().main
    x = graph.input(INT8, (-1, 5), "serving_default_x:0")
    graph.add("QUANTIZE", [x], [y := graph.tensor(UINT8, (-1, 5), "Identité")])
    model = tenon.Model(bytes(graph.give(y).file))
    scales = [float(np.float32(kind.scale)) for kind in (INT8, UINT8)]
    assert model.inputs == {
        "serving_default_x:0": tenon.Port("int8", (None, 5), False, False, scales[0], -7)
    }
    assert model.outputs == {
        "Identité": tenon.Port("uint8", (None, 5), False, False, scales[1], 119)
    }
    assert tenon.Model(bytes(convolution())).inputs["image"].scale is None


def test_names_that_are_empty_or_stand_twice_are_made_unique():
    graph = File().main
    a, b, c = (graph.input("float32", (1,), name) for name in ("x", "x", ""))
    difference = graph.op("SUB", [a, b], options("Sub"))
    graph.entry.tensors[difference].name = "x"
    model = tenon.Model(bytes(graph.give(difference, difference, c).file))
    outputs = model.run(dict(zip(model.inputs, ([5.0], [2.0], [7.0]), strict=True)))
    assert [x.tolist() for x in outputs.values()] == [[3], [3], [7]]


def test_free_dimensions_and_replaced_shapes():
    free, fixed = bytes(convolution((-1, -1, -1, 3))), bytes(convolution())
    for shape in ((1, 4, 4, 3), (3, 7, 10, 3)):
        feed = {"image": reals(*shape)}
        for file, shapes in ((free, None), (fixed, {"image": shape})):
            got = tenon.Model(file, shapes=shapes).run(feed)
            assert_agrees(list(got.values()), LiteRT(file).run(feed))
    with pytest.raises(TenonError, match=r"expected shape \[1, 4, 4, 3\]"):
        tenon.Model(fixed).run(feed)


def test_an_inner_tensor_comes_in_the_files_layout():
    model = tenon.Model(bytes(convolution((1, 6, 8, 3))), extra_outputs=["sums"])
    result, sums = model.run({"image": reals(1, 6, 8, 3)}).values()
    assert sums.shape == (1, 3, 4, 2)
    assert sums.min() < 0
    np.testing.assert_array_equal(result, sums.clip(0))


def test_text_metadata_is_kept():
    file = convolution()
    file.model.description, file.model.metadata = "By hand", []
    for name, value in (("min_runtime_version", b"1.5.0\0\0\0"), ("binary", b"\1\0\2")):
        file.model.metadata.append(schema.MetadataT(name, len(file.model.buffers)))
        file.model.buffers.append(schema.BufferT(list(value)))
    model = tenon.Model(bytes(file))
    assert (model.description, model.metadata) == ("By hand", {"min_runtime_version": "1.5.0"})


def test_data_may_follow_the_flatbuffer(tmp_path):
    graph = File().main
    addend = reals(9000)
    graph.give(graph.op("ADD", [graph.input("float32", (1,), "x"), graph.constant(addend)]))
    graph.file.model.buffers[1] = schema.BufferT(None, 4096, addend.nbytes)
    (path := tmp_path / "large").write_bytes(
        bytes(graph.file).ljust(4096, b"\0") + addend.tobytes()
    )
    (result,) = tenon.Model(path).run({"x": [1.0]}).values()
    np.testing.assert_array_equal(result, addend + 1)


def test_variables_are_each_runners_state():
    model = tenon.Model(bytes(running_total().file), keep_weights=True)
    assert (list(model.inputs), len(model.outputs)) == (["x"], 1)
    runner, other = tenon.Runner(model), tenon.Runner(model)
    assert [runner.run_list(ONES)[0][0] for _ in range(3)] == [1, 2, 3]
    assert other.run_list(ONES)[0][0] == 1
    runner.warm()
    runner.tune(ONES)
    runner.trim()
    with pytest.raises(TenonError, match="expected shape"):
        runner.run({"x": np.ones(4, np.float32)})
    assert runner.state("total").tolist() == [4, 5, 6]
    assert runner.verify(ONES).passed
    runner.set_state("total", np.zeros(3, np.float32))
    assert runner.run_list(ONES)[0].tolist() == [0, 0, 0]
    runner.reset_state()
    assert runner.run_list(ONES)[0].tolist() == [1, 2, 3]


def test_a_models_own_runs_go_on_from_each_other_on_any_thread():
    model = tenon.Model(bytes(running_total().file))
    threads = [threading.Thread(target=lambda: [model.run(ONES) for _ in range(200)]) for _ in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [x.tolist() for x in model.run(ONES).values()] == [[401, 402, 403]]


def test_all_that_is_unsupported_is_listed_at_once():
    graph = File().main
    x = graph.op("FlexErf", [graph.input("float32", (2, 2))])
    x = graph.op("MATRIX_DIAG", [graph.op("MATRIX_DIAG", [x])])
    x = graph.op("TRANSPOSE", [x, graph.input("int32", (4,))])
    branch = Subgraph(graph.file)
    branch.give(branch.op("BUCKETIZE", [branch.input("float32")]))
    x = graph.op(
        "IF", [graph.constant(True), x], options("If", thenSubgraphIndex=1, elseSubgraphIndex=1)
    )
    graph.input("string", (1,), "text")
    error = refusal(graph.give(x).file)
    assert error.status == Status.UNSUPPORTED
    for part in (
        "dtype string is not supported (1 input, 'text')",
        "custom operator 'FlexErf' is not supported (1 node, 't1')",
        "operator 'MATRIX_DIAG' is not supported (2 nodes, first 't2')",
        "TRANSPOSE: an order of axes that is not constant is not supported",
        "operator 'BUCKETIZE' is not supported",
    ):
        assert part in error.message


def test_a_cut_off_file_is_refused(tmp_path):
    whole = bytes(convolution())
    # The last bytes only pad.
    for size in range(8, len(whole.rstrip(b"\0"))):
        error = refusal(whole[:size])
        assert (error.status, "cut off" in error.message) == (Status.INVALID, True), size
    (path := tmp_path / "half.tflite").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(TenonError, match=r"half\.tflite.* cut off"):
        tenon.Model(path)


def test_a_damaged_byte_gives_an_error_or_a_result():
    whole = bytes(running_total().file)
    context, outcomes = tenon.Context(memory_limit=1 << 24), set()
    for place in range(len(whole)):
        for byte in (b"\x01", b"\x80", b"\xff"):
            try:
                tenon.Model(whole[:place] + byte + whole[place + 1 :], context).run(ONES)
                outcomes.add(None)
            except TenonError as error:
                outcomes.add(error.status)
    assert {None, Status.INVALID} <= outcomes
    assert Status.INTERNAL not in outcomes


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda graph: setattr(graph.operators[0], "inputs", [0, 99]), "tensor 99 of 5"),
        (lambda graph: setattr(graph.operators[0], "inputs", [0]), "its input 1 is missing"),
        (lambda graph: setattr(graph.operators[0], "opcodeIndex", 7), "operator code 7 of 2"),
        (lambda graph: graph.operators.reverse(), "its input 'sums' has no value"),
        (lambda graph: setattr(graph.tensors[1], "shape", [2, 3, 3, 4]), "needs 288 bytes"),
        (lambda graph: setattr(graph.tensors[1], "buffer", 9), "buffer 9 of 3"),
        (lambda graph: graph.operators.pop(), "output 't4' has no value"),
    ],
)
def test_a_fault_is_named(damage, message):
    file = convolution()
    damage(file.main.entry)
    error = refusal(file)
    assert error.status == Status.INVALID
    assert message in error.message


def test_limits():
    graph = File().main
    condition = graph.input("bool")
    assert (
        "deeper than the limit of 64"
        in refusal(graph.give(graph.op("IF", [condition, condition], options("If"))).file).message
    )

    # Each subgraph calls the next twice.
    graph = first = File().main
    for _ in range(40):
        x, inner = graph.input("float32"), Subgraph(graph.file)
        call = options("StableHLOComposite", name="twice", decompositionSubgraphIndex=inner.index)
        graph.give(
            graph.op("STABLEHLO_COMPOSITE", [graph.op("STABLEHLO_COMPOSITE", [x], call)], call)
        )
        graph = inner
    graph.give(graph.input("float32"))
    assert refusal(first.file).status == Status.LIMIT_EXCEEDED
    assert refusal(first.file, time_limit=1e-3).status == Status.DEADLINE_EXCEEDED

    graph = File().main
    graph.give(graph.op("NEG", [graph.constant(drawn("float32", 1 << 20))]))
    small = tenon.Context(memory_limit=1 << 20)
    assert refusal(graph.file, context=small).status == Status.OUT_OF_MEMORY
