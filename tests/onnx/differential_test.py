"""Random graphs give ONNX Runtime's answers, whichever backend runs and with passes on or off."""

import os

import numpy as np
import onnx
import onnxruntime
import pytest

from tenon import Backend, Context, Model, Runner
from tests.onnx.random_graph import RandomGraph

SEEDS = int(os.environ.get("TENON_RANDOM_GRAPHS", "150"))
CONTEXTS = [Context(backend=backend) for backend in (Backend.AUTO, Backend.NAIVE, Backend.XNNPACK)]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_graph(seed, tmp_path):
    graph, path = RandomGraph(seed), tmp_path / "model.onnx"
    onnx.save(graph.model(), path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    peer = onnxruntime.InferenceSession(path, options)
    runners = [Runner(Model(path, each, passes=on)) for each in CONTEXTS for on in (True, False)]
    for batch in (2, 1, 3):
        x = np.random.default_rng(batch).standard_normal((batch, *graph.input.shape), np.float32)
        expected = peer.run(None, {"x": x})
        for runner in runners:
            results = runner.run_list({"x": np.asfortranarray(x) if batch == 3 else x})
            for ours, theirs in zip(results, expected, strict=True):
                limit = 1e-4 * max(np.abs(theirs).max(), 1)
                np.testing.assert_allclose(ours, theirs, rtol=0, atol=limit, strict=True)
