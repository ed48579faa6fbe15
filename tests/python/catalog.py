"""What the library says about each operator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from tests.python import abi

Info = TypeVar("Info", bound=abi.Sized)


@dataclass(frozen=True)
class Operator:
    inputs: list[abi.OperandInfo]
    outputs: list[abi.OperandInfo]
    attributes: list[abi.AttributeInfo]
    algorithms: list[abi.AlgorithmInfo]


def describe(name: str) -> Operator:
    def listed(noun: str, count: int, make: Callable[[], Info]) -> list[Info]:
        infos = [make() for _ in range(count)]
        for index, info in enumerate(infos):
            abi.call(f"tenon_catalog_{noun}", name, index, info)
        return infos

    counts = abi.OperatorInfo()
    abi.call("tenon_catalog_describe", name, counts)
    return Operator(
        listed("input", counts.input_count, abi.OperandInfo),
        listed("output", counts.output_count, abi.OperandInfo),
        listed("attribute", counts.attribute_count, abi.AttributeInfo),
        listed("algorithm", counts.algorithm_count, abi.AlgorithmInfo),
    )
