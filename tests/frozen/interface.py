"""The interface as one fact a line. Run it to record new facts; it never removes one.

The C declarations are read from bindgen's output, which the linter holds to the headers.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from tenon import catalog

ROOT = Path(__file__).resolve().parents[2]
RECORD = ROOT / "tests/frozen/interface.txt"
BINDINGS = ROOT / "bindings/rust/tenon-sys/src/bindings.rs"


def _plain(declaration: str) -> str:
    """Without what a caller cannot depend on: paths, parameter names and layout of the text."""
    text = re.sub(r'::core::\w+::|unsafe extern "C" |\b\w+: ', "", " ".join(declaration.split()))
    return re.sub(r",? ([)>])", r"\1", re.sub(r"([(<]) ", r"\1", text))


def declarations(source: str) -> Iterator[str]:
    for name, value in re.findall(r"pub const (\w+): \w+ = (.*);", source):
        if not name.startswith("TENON_VERSION"):
            yield f"constant {name} = {value}"
    for name, meaning in re.findall(r"pub type (\w+) =([^;]*);", source):
        yield f"type {name} = {_plain(meaning)}"
    for name, signature in re.findall(r"pub fn (tenon_\w+)([^;]*);", source):
        yield f"function {name}{_plain(signature)}"
    for kind, name, body in re.findall(r"pub (struct|union) (\w+) \{(.*?)\}", source, re.DOTALL):
        fields = [field.rstrip(", \n").split(":", 1) for field in body.split("pub ")[1:]]
        for index, (field, meaning) in enumerate(fields):
            yield f"{kind} {name} field {index:02} {field} {_plain(meaning)}"
        if fields and fields[0][0] != "struct_size":
            yield f"{kind} {name} cannot grow past {len(fields)} fields"


def operators() -> Iterator[str]:
    for name in catalog.operators():
        op = catalog.describe(name)
        for noun, operands in (("input", op.inputs), ("output", op.outputs)):
            for index, operand in enumerate(operands):
                yield f"operator {name} {noun} {index:02} {operand.name}"
        needed = [each.name for each in op.inputs if not each.is_optional]
        needed += [each.name for each in op.attributes if each.is_required]
        yield f"operator {name} needs {' '.join(needed) or 'nothing'}"
        for each in op.attributes:
            start = f"operator {name} attribute {each.name}"
            yield f"{start} type {each.type.value} default '{each.default}'"
            for choice in each.choices:
                yield f"{start} may be {choice}"


def current() -> set[str]:
    return {*declarations(BINDINGS.read_text()), *operators()}


def recorded() -> set[str]:
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{fact}\n" for fact in sorted(recorded() | current())))
