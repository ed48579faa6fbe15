"""Control flow, sequences and optional values, each in the smallest graph that holds it."""

import numpy as np
from onnx import GraphProto, TensorProto, helper

from tests.bench.operator_cases.case import Case, Spelling, case, given, tensor
from tests.onnx.microsoft import Graph

FLOAT, INT64, BOOL = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL
ROWS, STATE = tensor(100, 1024), tensor(1024)


def _body(inputs: dict[str, int], outputs: dict[str, int], *nodes: str) -> GraphProto:
    """Each node is its output, its operator and its inputs. Only floats are not scalars."""
    made = [helper.make_node(op, rest, [result]) for result, op, *rest in map(str.split, nodes)]
    sources, results = (
        [
            helper.make_tensor_value_info(name, dtype, None if dtype == FLOAT else [])
            for name, dtype in side.items()
        ]
        for side in (inputs, outputs)
    )
    return helper.make_graph(made, "body", sources, results)


def _if(g: Graph, condition: str, x: str) -> str:
    then, otherwise = (_body({}, {op: FLOAT}, f"{op} {op} {x}") for op in ("Relu", "Neg"))
    return g.op("If", condition, then_branch=then, else_branch=otherwise)


def _loop(g: Graph, count: str, state: str) -> list[str]:
    body = _body(
        {"i": INT64, "go": BOOL, "old": FLOAT},
        {"again": BOOL, "new": FLOAT, "row": FLOAT},
        *("again Identity go", f"new Add old {state}", "row Neg new"),
    )
    return g.many(2, "Loop", count, np.array(True), state, body=body)


def _scan(g: Graph, state: str, rows: str) -> list[str]:
    body = _body(
        {"old": FLOAT, "x": FLOAT}, {"new": FLOAT, "row": FLOAT}, "new Add old x", "row Neg new"
    )
    return g.many(2, "Scan", state, rows, body=body, num_scan_inputs=1)


def _split(g: Graph, rows: str) -> str:
    return g.op("SplitToSequence", rows, keepdims=0)


def _stack(g: Graph, sequence: str) -> str:
    return g.op("ConcatFromSequence", sequence, axis=0, new_axis=1)


def _sequences() -> list[Case]:
    negate = _body({"x": FLOAT}, {"y": FLOAT}, "y Neg x")
    graphs: dict[str, Spelling] = {
        "SplitToSequence": lambda g, x: g.op("SequenceAt", _split(g, x), np.array(-1)),
        "ConcatFromSequence": lambda g, x: _stack(g, _split(g, x)),
        "SequenceConstruct": lambda g, x: _stack(g, g.op("SequenceConstruct", x, x)),
        "SequenceAt": lambda g, x: g.op("SequenceAt", g.op("SequenceConstruct", x), np.array(0)),
        "SequenceEmpty": lambda g, x: _stack(g, g.op("SequenceInsert", g.op("SequenceEmpty"), x)),
        "SequenceInsert": lambda g, x: _stack(
            g, g.op("SequenceInsert", g.op("SequenceConstruct", x), x, np.array(0))
        ),
        "SequenceErase": lambda g, x: _stack(g, g.op("SequenceErase", _split(g, x))),
        "SequenceLength": lambda g, x: g.op("SequenceLength", _split(g, x)),
        "SequenceMap": lambda g, x: _stack(g, g.op("SequenceMap", _split(g, x), body=negate)),
        "Optional": lambda g, x: g.op("OptionalGetElement", g.op("Optional", g.op("Neg", x))),
        "OptionalGetElement": lambda g, x: g.op("OptionalGetElement", g.op("Optional", x)),
        "OptionalHasElement": lambda g, x: g.op("OptionalHasElement", g.op("Optional", x)),
    }
    return [case(op, ROWS).but(graph=graph) for op, graph in graphs.items()]


CASES = [
    case("If", given(True, "bool"), ROWS).but(graph=_if),
    case("Loop", given(100), STATE).but(graph=_loop),
    case("Scan", STATE, ROWS).but(graph=_scan),
    *_sequences(),
]
