"""Reads known_failures.txt. As a program, regenerates its "Missing" groups from a real run."""

import re
import sys
from collections import defaultdict
from pathlib import Path

import onnx

from tenon import Status, TenonError, catalog
from tenon._dtypes import NAMES
from tests.onnx.cases import MODES, SUITES, Case, all_cases

LIST = Path(__file__).resolve().with_name("known_failures.txt")
GENERATED = "Missing "
FAULTY = "The case is at fault"  # The only kind of reason for an answer that differs.
HEADER = f"""\
# The ONNX cases that Tenon does not pass, each under its [reason].
# To regenerate the groups that start with "{GENERATED.strip()}" and drop the cases that now pass:
#   tools/bazel run //tests/onnx:update_known_failures
"""


def read() -> dict[str, str]:
    """The reason of each listed case."""
    reasons: dict[str, str] = {}
    reason = ""
    for line in LIST.read_text().splitlines():
        if line.startswith("["):
            reason = line[1:-1]
        elif line and not line.startswith("#"):
            if line in reasons or not reason:
                raise ValueError(f"{LIST.name}: {line} must be listed under exactly one reason")
            reasons[line] = reason
    return reasons


def _write(reasons: dict[str, str]) -> None:
    groups = defaultdict(list)
    for name in sorted(reasons):
        groups[reasons[name]].append(name)
    order = sorted(groups, key=lambda reason: (reason.startswith(GENERATED), reason))
    LIST.write_text(HEADER + "".join("\n".join([f"\n[{r}]", *groups[r], ""]) for r in order))


def what_is_missing(case: Case, refusal: TenonError) -> str | None:
    """The generated reason, if the refusal comes from an absent operator or type."""
    absent = {node.op_type for node in case.nodes} - set(catalog.operators())
    if named := sorted(absent & set(re.findall(r"\w+", str(refusal)))):
        return f"{GENERATED}operator: {', '.join(named)}"
    types = [port.type for port in [*case.graph.input, *case.graph.output]]
    if numbers := {each.tensor_type.elem_type for each in types} - {0, *NAMES}:
        names = sorted(onnx.TensorProto.DataType.Name(number).lower() for number in numbers)
        return f"{GENERATED}dtype: {', '.join(names)}"
    return None


def main() -> int:
    written = {name: why for name, why in read().items() if not why.startswith(GENERATED)}
    cases = all_cases()
    reasons: dict[str, str] = {}
    unexplained: set[str] = set()
    for case in cases:
        try:
            for mode in MODES:
                case.check(mode)
        except Exception as error:
            reason = None
            if isinstance(error, TenonError) and error.status == Status.UNSUPPORTED:
                reason = what_is_missing(case, error) or written.get(case.name)
            elif isinstance(error, AssertionError) and written.get(case.name, "").startswith(
                FAULTY
            ):
                reason = written[case.name]
            if reason:
                reasons[case.name] = reason
            else:
                unexplained.add(case.name)
                print(f"{case.name} [{mode.name}]: {' '.join(str(error).split())[:300]}")
    _write(reasons)
    for suite in SUITES:
        names = {case.name for case in cases if case.name.startswith(f"{suite}/")}
        print(f"{suite}: {len(names - reasons.keys() - unexplained)} of {len(names)} pass")
    if unexplained:
        print(f"Fix the {len(unexplained)} cases above, or give a refusal's reason in {LIST.name}.")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
