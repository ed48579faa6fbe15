"""Small models with inputs that they accept, which between them use every operator and pass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import onnx

from tenon import Datum
from tests.onnx import known_failures
from tests.onnx.cases import all_cases
from tests.onnx.random_graph import RandomGraph


@dataclass(frozen=True)
class SmallModel:
    name: str
    model: onnx.ModelProto
    inputs: list[Datum]


def small_models() -> Iterator[SmallModel]:
    failing = known_failures.read()
    for case in all_cases():
        if case.name not in failing:
            yield SmallModel(case.name, onnx.load(case.folder / "model.onnx"), case.first_inputs())
    for seed in range(100):
        graph = RandomGraph(seed)
        x = np.random.default_rng(seed).standard_normal((2, *graph.input.shape), np.float32)
        yield SmallModel(f"random/{seed}", graph.model(), [x])
