"""A deadline stops a naive kernel within a step, whichever of its loops is the long one.

Left alone, each case would run for many minutes at least. Its inputs are broadcast from one
element, so they take no memory.
"""

import numpy as np
import pytest
from onnx import helper

from tenon import Backend, Context, Status, TenonError
from tests.onnx.graphs import model_of, runner_of

F32, I64 = np.float32, np.int64
HUGE, LONG = 2**40, 2**20


def ones(*shape, dtype=F32):
    return np.broadcast_to(dtype(1), shape)


def case(name, inputs, outputs=1, **attributes):
    return pytest.param(name, inputs, outputs, attributes, id=name)


IMAGE = ones(1, 1, LONG, LONG)
CASES = [
    case("Einsum", [ones(1024)] * 4, equation="a,b,c,d->"),
    case("Einsum", [ones(512, LONG), ones(LONG, 512)], equation="ij,jk"),
    case("MatMul", [ones(1, HUGE), ones(HUGE, 1)]),
    case("MatMulInteger", [ones(1, HUGE, dtype=np.uint8), ones(HUGE, 1, dtype=np.uint8)]),
    case("GroupedMatMul", [ones(1, HUGE), ones(2, HUGE, 1), I64([[1]])]),
    case("Conv", [IMAGE, IMAGE]),
    case("ConvTranspose", [ones(1, HUGE, 1), ones(HUGE, 1, 1)]),
    case("DeformConv", [ones(1, HUGE, 1, 1), ones(1, HUGE, 1, 1), ones(1, 2, 1, 1)]),
    case("CausalConvWithState", [ones(1, 1, LONG), ones(1, 1, LONG)], 2),
    case("GlobalMaxPool", [IMAGE]),
    case("GlobalLpPool", [IMAGE]),
    case("AveragePool", [IMAGE], kernel_shape=[LONG, LONG]),
    case("RoiAlign", [IMAGE, F32([[0, 0, LONG, LONG]]), I64([0])]),
    case("MaxRoiPool", [IMAGE, F32([[0, 0, 0, LONG, LONG]])], pooled_shape=[1, 1]),
    case("Resize", [IMAGE, None, None, I64([1, 1, 2, 2])], mode="linear", antialias=1),
    case("ReduceSum", [IMAGE]),
    case("ReduceLogSumExp", [IMAGE]),
    case("ArgMax", [ones(HUGE)]),
    case("LRN", [ones(1, LONG, 1, 1)], size=LONG),
    case("DFT", [ones(1, LONG, 1)]),
    case("STFT", [ones(1, LONG), np.array(2**17), ones(2**18)]),
    case("Attention", [ones(1, 1, 1, LONG), ones(1, 1, LONG, LONG), ones(1, 1, LONG, LONG)]),
    case("Attention", [ones(1, 1, 1, 1), ones(1, 1, 2**14, 1), ones(1, 1, 2**14, 2**23)]),
    case(
        "LinearAttention",
        [ones(1, LONG, LONG), ones(1, LONG, LONG), ones(1, LONG, 1)],
        2,
        q_num_heads=1,
        kv_num_heads=1,
        update_rule="linear",
    ),
    case("RNN", [ones(2, 1, 1), ones(1, LONG, 1), ones(1, LONG, LONG)], hidden_size=LONG),
    case("NonMaxSuppression", [ones(1, LONG, 4), ones(1, 1, LONG), I64([LONG])]),
    case("TopK", [ones(LONG, LONG), I64([1])], 2),
    case("Compress", [ones(1), np.broadcast_to(False, HUGE)]),
    case("ScatterElements", [ones(2), ones(HUGE, dtype=I64), ones(HUGE)], reduction="mean"),
    case("Multinomial", [ones(LONG, LONG)]),
    case(
        "TfIdfVectorizer",
        [ones(LONG, dtype=I64)],
        mode="TF",
        min_gram_length=2,
        max_gram_length=2,
        max_skip_count=LONG,
        ngram_counts=[0, 0],
        ngram_indexes=[0],
        pool_int64s=[1, 1],
    ),
]


def runner_and_feed(name, inputs, outputs, attributes, threads):
    names = [f"x{i}" if x is not None else "" for i, x in enumerate(inputs)]
    feed = {key: x for key, x in zip(names, inputs, strict=True) if key}
    node = helper.make_node(name, names, [f"y{i}" for i in range(outputs)], **attributes)
    model = model_of([node], feed, {}, node.output, opset=29)
    return runner_of(model, Context(backend=Backend.NAIVE, threads=threads)), feed


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("name", "inputs", "outputs", "attributes"), CASES)
def test_stops_at_its_deadline(name, inputs, outputs, attributes, threads):
    runner, feed = runner_and_feed(name, inputs, outputs, attributes, threads)
    runner.set_deadline(0.05)
    with pytest.raises(TenonError) as stop:
        runner.run_list(feed)
    assert stop.value.status == Status.DEADLINE_EXCEEDED, stop.value
