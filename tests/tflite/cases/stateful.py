"""Recurrent layers, variables and control flow, each over several runs."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from tests.tflite.cases.case import RELU, TANH, Case, drawn, integers, label, reals
from tests.tflite.writer import ABSENT, Codes, File, Subgraph, Type, options

BATCH, STEPS, WIDTH, CELLS = 2, 5, 3, 4


def _streamed(name: str, graph: Subgraph, shape: tuple[int, ...], kind: Type = "float32") -> Case:
    runs = [[drawn(kind, *shape)] for _ in range(3)]
    return Case(name, graph.file, runs, codes=int(isinstance(kind, Codes)))


def _sequence(time_major: bool) -> tuple[int, ...]:
    return (STEPS, BATCH, WIDTH) if time_major else (BATCH, STEPS, WIDTH)


def _lstm_weights(graph: Subgraph, form: str, batch: int = BATCH) -> tuple[list[int], list[int]]:
    """The 17 weights of one direction, and its two states."""
    outputs = 3 if "projection" in form else CELLS

    def weights(present: bool, *shape: int) -> int:
        return graph.constant(reals(*shape) / 2) if present else ABSENT

    gates = ["coupled" not in form, True, True, True]
    recurrent = (CELLS,) if "diagonal" in form else (CELLS, outputs)
    return [
        *(weights(gate, CELLS, WIDTH) for gate in gates),
        *(weights(gate, *recurrent) for gate in gates),
        *(weights(gate and "peepholes" in form, CELLS) for gate in gates[:3]),
        *(weights(gate, CELLS) for gate in gates),
        weights("projection" in form, outputs, CELLS),
        weights("projection" in form, outputs),
    ], [graph.variable("float32", (batch, length)) for length in (outputs, CELLS)]


def _lstms() -> Iterator[Case]:
    forms = ("plain", "clipped", "coupled peepholes", "peepholes projection clipped", "normalised")
    for form, time_major in itertools.product((*forms, "diagonal"), (False, True, None)):
        if (form, time_major) == ("diagonal", None):
            continue
        graph = File().main
        shape = (BATCH, WIDTH) if time_major is None else _sequence(time_major)
        weights, states = _lstm_weights(graph, form)
        scales = [
            graph.constant(reals(CELLS)) if form == "normalised" else ABSENT for _ in range(4)
        ]
        clip = 0.6 * ("clipped" in form)
        fields: dict[str, Any] = {
            "fusedActivationFunction": TANH,
            "cellClip": clip,
            "projClip": clip,
        }
        name, table = "LSTM", "LSTM"
        if time_major is not None:
            name, table = "UNIDIRECTIONAL_SEQUENCE_LSTM", "UnidirectionalSequenceLSTM"
            fields |= {"timeMajor": time_major, "diagonalRecurrentTensors": form == "diagonal"}
        inputs = [graph.input("float32", shape), *weights, *states, *scales]
        graph.give(graph.op(name, inputs, options(table, **fields)))
        yield _streamed(label(name, form, time_major), graph, shape)


def _integer_lstm() -> Case:
    graph = File().main
    given, hidden = Codes("int8", 0.02, 5), Codes("int8", 1 / 128, -2)

    def weights(*shape: int) -> list[int]:
        draws = (integers(*shape, low=-127, high=127, dtype="int8") for _ in range(4))
        return [graph.constant(draw, Codes("int8", 0.004)) for draw in draws]

    biases = [
        graph.constant(integers(CELLS, high=5000), Codes("int32", 0.004 * 0.02)) for _ in range(4)
    ]
    states = [graph.variable(kind, (BATCH, CELLS)) for kind in (hidden, Codes("int16", 2**-11))]
    inputs = [graph.input(given, _sequence(False)), *weights(CELLS, WIDTH), *weights(CELLS, CELLS)]
    inputs += [*[ABSENT] * 3, *biases, ABSENT, ABSENT, *states, *[ABSENT] * 4]
    settings = options("UnidirectionalSequenceLSTM", fusedActivationFunction=TANH, cellClip=10)
    graph.give(graph.op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, settings, hidden))
    inner = [*(graph.tensor("float32", (0,)) for _ in range(4)), graph.tensor(hidden, (0,))]
    graph.entry.operators[-1].intermediates = inner
    return _streamed("UNIDIRECTIONAL_SEQUENCE_LSTM int8", graph, _sequence(False), given)


def _rnn_weights(graph: Subgraph) -> list[int]:
    shapes = ((CELLS, WIDTH), (CELLS, CELLS), (CELLS,))
    weights = [graph.constant(reals(*shape) / 4) for shape in shapes]
    return [*weights, graph.variable("float32", (BATCH, CELLS))]


def _other_layers() -> Iterator[Case]:
    for time_major, merges in itertools.product((False, True), repeat=2):
        shape = _sequence(time_major)
        fields = {"timeMajor": time_major, "fusedActivationFunction": TANH if merges else RELU}
        graph = File().main
        inputs = [graph.input("float32", shape), *_rnn_weights(graph)]
        graph.give(
            graph.op("UNIDIRECTIONAL_SEQUENCE_RNN", inputs, options("SequenceRNN", **fields))
        )
        yield _streamed(label("UNIDIRECTIONAL_SEQUENCE_RNN", fields), graph, shape)
        for layer in ("RNN", "LSTM"):
            graph = File().main
            # In this form, LiteRT looks for a second sample's state past its tensor's end.
            batch = 1 if layer == "LSTM" and merges and not time_major else BATCH
            if layer == "RNN":
                operands = [*_rnn_weights(graph), *_rnn_weights(graph), *[ABSENT] * 3]
            else:
                forward, backward = (_lstm_weights(graph, "peepholes", batch) for _ in range(2))
                operands = [*forward[0], *backward[0], *forward[1], *backward[1], *[ABSENT] * 9]
            outputs = [graph.tensor("float32") for _ in range(2 - merges)]
            settings = options(f"BidirectionalSequence{layer}", mergeOutputs=merges, **fields)
            name = f"BIDIRECTIONAL_SEQUENCE_{layer}"
            given = shape if time_major else (batch, *shape[1:])
            graph.add(name, [graph.input("float32", given), *operands], outputs, settings)
            yield _streamed(label(name, settings), graph.give(*outputs), given)
    graph = File().main
    inputs = [graph.input("float32", (BATCH, WIDTH)), *_rnn_weights(graph)]
    graph.give(graph.op("RNN", inputs, options("RNN", fusedActivationFunction=TANH)))
    yield _streamed("RNN", graph, (BATCH, WIDTH))
    graph = File().main
    weights = [graph.constant(reals(*shape)) for shape in ((6, WIDTH), (6, 2), (3,))]
    inputs = [
        graph.input("float32", (BATCH, WIDTH)),
        *weights,
        graph.variable("float32", (BATCH, 12)),
    ]
    graph.give(graph.op("SVDF", inputs, options("SVDF", rank=2, fusedActivationFunction=RELU)))
    yield _streamed("SVDF", graph, (BATCH, WIDTH))


def _handle(graph: Subgraph, name: str = "total") -> int:
    return graph.op(
        "VAR_HANDLE", [], options("VarHandle", container="", sharedName=name), "resource"
    )


def _accumulate(graph: Subgraph, handle: int, addend: int) -> int:
    """Adds to the variable, and gives its old value."""
    old = graph.op("READ_VARIABLE", [handle], shape=(3,))
    graph.add(
        "ASSIGN_VARIABLE", [handle, graph.op("ADD", [old, addend], options("Add"), shape=(3,))], []
    )
    return old


def with_variable() -> Subgraph:
    """A main graph with the variable "total", which starts as 1, 2, 3."""
    graph = File().main
    start = Subgraph(graph.file)
    start.add("ASSIGN_VARIABLE", [_handle(start), start.constant([1.0, 2.0, 3.0])], [])
    graph.add("CALL_ONCE", [], [], options("CallOnce", initSubgraphIndex=start.index))
    return graph


def running_total() -> Subgraph:
    graph = with_variable()
    return graph.give(_accumulate(graph, _handle(graph), graph.input("float32", (3,), "x")))


def _variables() -> Iterator[Case]:
    yield _streamed("a variable", running_total(), (3,))
    for assigned in ("an input", "a constant", None):
        graph = with_variable()
        x, handle = graph.input("float32", (3,)), _handle(graph)
        old = graph.op("READ_VARIABLE", [handle], shape=(3,))
        graph.give(graph.op("MUL", [old, x], options("Mul")))
        if assigned:
            value = x if assigned == "an input" else graph.constant(reals(3))
            graph.add("ASSIGN_VARIABLE", [handle, value], [])
        yield _streamed(f"a variable that becomes {assigned}", graph, (3,))


def _branch(file: File, name: str, counts: bool) -> int:
    branch = Subgraph(file)
    x, other = branch.input("float32", (3,)), branch.input("float32", (3,))
    if counts:
        other = _accumulate(branch, _handle(branch), other)
    return branch.give(branch.op(name, [x, other], options(name.title()), shape=(3,))).index


def _control_flow() -> Iterator[Case]:
    for counts in (False, True):
        graph = with_variable() if counts else File().main
        inputs = [graph.input("bool", (1,)), graph.input("float32", (3,)), graph.constant(reals(3))]
        branches = {"thenSubgraphIndex": _branch(graph.file, "MUL", counts)}
        branches["elseSubgraphIndex"] = _branch(graph.file, "SUB", False)
        graph.give(graph.op("IF", inputs, options("If", **branches), shape=(3,)))
        runs = [[np.array([taken]), reals(3)] for taken in (True, False, True, True)]
        yield Case(label("IF", counts), graph.file, runs)

        graph = with_variable() if counts else File().main
        kinds = [("int32", ()), ("int32", ()), ("float32", (1, 3)), ("float32", (3, 3))]
        kinds += [("resource", ())] * counts
        condition, body = Subgraph(graph.file), Subgraph(graph.file)
        trip, trips, *_ = [condition.input(*kind) for kind in kinds]
        condition.give(condition.op("LESS", [trip, trips], kind="bool"))
        trip, trips, x, weights, *handle = [body.input(*kind) for kind in kinds]
        bias = _accumulate(body, handle[0], body.constant(reals(3))) if counts else ABSENT
        x = body.op("FULLY_CONNECTED", [x, weights, bias], options("FullyConnected"), shape=(1, 3))
        trip = body.op("ADD", [trip, body.constant(1)], options("Add"), "int32")
        body.give(trip, trips, x, weights, *handle)
        inputs = [graph.constant(0), graph.input("int32"), graph.input(*kinds[2])]
        inputs += [graph.constant(reals(3, 3) / 3), *([_handle(graph)] if counts else [])]
        outputs = [graph.tensor(*kind) for kind in kinds]
        settings = options("While", condSubgraphIndex=condition.index, bodySubgraphIndex=body.index)
        graph.add("WHILE", inputs, outputs, settings)
        runs = [[np.array(count, np.int32), reals(1, 3)] for count in (3, 0, 5)]
        yield Case(label("WHILE", counts), graph.give(*outputs[:3]).file, runs)

    graph = File().main
    inputs = [graph.input("float32", (3,)), graph.constant(reals(3))]
    definition = _branch(graph.file, "DIV", False)
    settings = options(
        "StableHLOComposite", name="a.quotient", decompositionSubgraphIndex=definition
    )
    settings.compositeAttributes = []
    graph.give(graph.op("STABLEHLO_COMPOSITE", inputs, settings, shape=(3,)))
    yield _streamed("STABLEHLO_COMPOSITE", graph, (3,))


def cases() -> Iterator[Case]:
    yield _integer_lstm()
    for family in (_lstms, _other_layers, _variables, _control_flow):
        yield from family()
