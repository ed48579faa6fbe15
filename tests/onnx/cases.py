"""The conformance cases of the onnx package, and how one is run and judged."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from tenon import Backend, Context, Datum, Model, Runner
from tests.onnx.case_folders import cases_of

SUITES = ("node", "simple", "pytorch-converted", "pytorch-operator")


@dataclass(frozen=True)
class Mode:
    name: str
    backend: Backend
    passes: bool

    @functools.cached_property
    def context(self) -> Context:
        return Context(backend=self.backend)


MODES = (Mode("reference", Backend.NAIVE, passes=False), Mode("default", Backend.AUTO, passes=True))


def _nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _nodes(attribute.g)


def _read(file: Path, kind: str | None) -> Datum:
    if kind == "sequence_type":
        return onnx.numpy_helper.to_list(onnx.SequenceProto.FromString(file.read_bytes()))
    if kind == "optional_type":
        held: Datum = onnx.numpy_helper.to_optional(
            onnx.OptionalProto.FromString(file.read_bytes())
        )
        return held
    return onnx.numpy_helper.to_array(onnx.load_tensor(file))


def _data(data_set: Path, role: str, ports: Sequence[onnx.ValueInfoProto]) -> list[Datum]:
    count = len(list(data_set.glob(f"{role}_*.pb")))
    kinds = [port.type.WhichOneof("value") for port in ports]
    return [_read(data_set / f"{role}_{index}.pb", kinds[index]) for index in range(count)]


@dataclass(frozen=True)
class Case:
    name: str  # Such as "node/test_abs".
    folder: Path
    rtol: float
    atol: float

    @functools.cached_property
    def graph(self) -> onnx.GraphProto:
        return onnx.load(self.folder / "model.onnx").graph

    @property
    def nodes(self) -> list[onnx.NodeProto]:
        return list(_nodes(self.graph))

    def first_inputs(self) -> list[Datum]:
        return _data(self.folder / "test_data_set_0", "input", self.graph.input)

    def check(self, mode: Mode) -> None:
        """Raises TenonError if Tenon refuses the case, and AssertionError on a wrong answer."""
        model = Model(self.folder / "model.onnx", mode.context, passes=mode.passes)
        runner = Runner(model)
        data_sets = sorted(self.folder.glob("test_data_set_*"))
        assert data_sets
        for data_set in data_sets:
            inputs = _data(data_set, "input", self.graph.input)
            outputs = runner.run_list(dict(zip(model.inputs, inputs, strict=True)))
            self._compare(outputs, _data(data_set, "output", self.graph.output))

    def _compare(self, actual: Datum | list[Datum], expected: Datum | list[Datum]) -> None:
        assert type(actual) is type(expected), f"expected {type(expected)}, got {type(actual)}"
        if actual is None or expected is None:
            return
        if isinstance(actual, list) or isinstance(expected, list):
            for one, other in zip(actual, expected, strict=True):
                self._compare(one, other)
            return
        found, wanted = (actual.dtype, actual.shape), (expected.dtype, expected.shape)
        assert found == wanted, f"expected {wanted}, got {found}"
        if expected.dtype.kind in "biu":
            np.testing.assert_array_equal(actual, expected)
        else:
            # As in ONNX's own runner: a case's tolerance is finer than bf16's last place.
            rtol = max(self.rtol, 2**-6) if expected.dtype.name == "bfloat16" else self.rtol
            wide = np.float64
            np.testing.assert_allclose(actual.astype(wide), expected.astype(wide), rtol, self.atol)


def all_cases() -> list[Case]:
    cases = (
        Case(f"{suite}/{test.name}", Path(str(test.model_dir)), test.rtol, test.atol)
        for suite in SUITES
        for test in cases_of(suite)
    )
    return sorted(cases, key=lambda case: case.name)
