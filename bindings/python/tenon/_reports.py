"""What the library tells of a run."""

from dataclasses import dataclass

from tenon import _structs
from tenon._library import decode, fill


@dataclass(frozen=True)
class Step:
    node: str
    op: str  # For a fused step, such as "Conv+Relu".
    algorithm: str
    copied_bytes: int
    nanoseconds: int  # 0 without the Runner's `time_steps`.
    parent: int | None  # In a profile, the index of the step whose subgraph holds it.
    calls: int


def step_from(function: str, *arguments: object) -> Step:
    info = fill(_structs.StepInfo(), function, *arguments)
    names = (decode(info.node), decode(info.op), decode(info.algorithm))
    parent = info.parent if info.depth else None
    return Step(*names, info.copied_bytes, info.nanoseconds, parent, info.calls)


@dataclass(frozen=True)
class Errors:
    largest: float
    mean: float
    bias: float


@dataclass(frozen=True)
class VerifiedStep:
    node: str
    op: str
    algorithm: str
    passed: bool
    errors: Errors
    limits: Errors
    failure: str


def verified_step(step: _structs.VerifyStep) -> VerifiedStep:
    names = (decode(step.node), decode(step.op), decode(step.algorithm))
    errors, limits = (Errors(e.largest, e.mean, e.bias) for e in (step.errors, step.limits))
    return VerifiedStep(*names, bool(step.passed), errors, limits, decode(step.failure))


@dataclass(frozen=True)
class VerifiedOutput:
    name: str
    passed: bool
    error: float  # The largest difference from a whole naive run, over that run's largest value.
    limit: float
    failure: str


def verified_output(output: _structs.VerifyOutput) -> VerifiedOutput:
    name, failure = decode(output.name), decode(output.failure)
    return VerifiedOutput(name, bool(output.passed), output.error, output.limit, failure)


@dataclass(frozen=True)
class Verification:
    passed: bool
    failure: str  # The first one, or "".
    first_non_finite_node: str | None
    steps: list[VerifiedStep]
    outputs: list[VerifiedOutput]

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class TunedStep:
    node: str
    op: str
    heuristic: str
    winner: str
    heuristic_nanoseconds: int  # Both are 0 if nothing was timed.
    winner_nanoseconds: int


def tuned_step(step: _structs.TuneStep) -> TunedStep:
    names = (decode(step.node), decode(step.op), decode(step.heuristic), decode(step.winner))
    return TunedStep(*names, step.heuristic_nanoseconds, step.winner_nanoseconds)
