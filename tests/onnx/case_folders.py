"""Finds ONNX's conformance cases as folders: a model, and data sets of inputs and outputs."""

import fcntl
import json
import os
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.test_case import TestCase
from onnx.backend.test.loader import load_model_tests

PYTHON = Path(__file__).resolve().parents[2] / "tools/python"
FIND_ONNX = "import importlib.util; print(importlib.util.find_spec('onnx').origin)"


def _serialized(value: Any, port: onnx.ValueInfoProto) -> bytes:
    if port.type.HasField("sequence_type"):
        value = numpy_helper.from_list(value)
    elif port.type.HasField("optional_type"):
        value = numpy_helper.from_optional(value)
    elif not isinstance(value, onnx.TensorProto):
        value = numpy_helper.from_array(np.asarray(value))
    return bytes(value.SerializeToString())


def _write(case: TestCase, folder: Path) -> None:
    assert case.model
    assert case.data_sets
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(case.model, folder / "model.onnx")
    (folder / "data.json").write_text(json.dumps({"rtol": case.rtol, "atol": case.atol}))
    graph = case.model.graph
    for number, (inputs, outputs) in enumerate(case.data_sets):
        data_set = folder / f"test_data_set_{number}"
        data_set.mkdir(exist_ok=True)
        for role, values, ports in (
            ("input", inputs, graph.input),
            ("output", outputs, graph.output),
        ):
            for index, value in enumerate(values):
                (data_set / f"{role}_{index}.pb").write_bytes(_serialized(value, ports[index]))


def _node_cases() -> list[TestCase]:
    """The package holds only the code that computes them. That is slow, so the cache keeps them."""
    cache = Path(os.environ["TENON_CACHE_DIR"], "onnx-node-cases")
    cache.mkdir(parents=True, exist_ok=True)
    whole = cache / onnx.__version__
    with (cache / "lock").open("w") as lock, warnings.catch_warnings(action="ignore"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not whole.exists():
            partial = cache / f"{onnx.__version__}.partial"
            for case in load_model_tests(kind="node"):
                _write(case, partial / case.name)
            partial.rename(whole)
    return load_model_tests(str(cache), whole.name)


def cases_of(suite: str) -> list[TestCase]:
    if suite == "node":
        return _node_cases()
    if not suite.startswith("pytorch"):
        return load_model_tests(kind=suite)
    command = [str(PYTHON), "--environment", "onnx_cases", "-c", FIND_ONNX]
    package = Path(subprocess.check_output(command, text=True).strip()).parent
    return load_model_tests(str(package / "backend/test/data"), suite)
