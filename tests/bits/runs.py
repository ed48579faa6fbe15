"""What digest.cc is given, and how two builds' answers are compared."""

import collections
import os
import subprocess
from collections.abc import Mapping, Sequence

from tests.models.workloads import WORKLOADS

DIGEST = "tests/bits/digest"
# Between them they have every family of fast kernel. An emulator takes minutes for each.
MODELS = ("resnet18", "mobilenet_v3_large", "minilm_16", "mobilenet_v2_int8", "silero")
LARGER_MODELS = (
    "resnet50",
    "efficientnet_b0",
    "minilm_512",
    "resnet50_int8",
    "minilm_int8",
    "ocr_detection",
    "ocr_recognition",
    "piper",
)
DTYPES = {"float32": "f32", "int64": "i64"}

Lines = list[list[str]]


def model_text(name: str) -> str:
    lines = [f"model {WORKLOADS[name].path()}"]
    for key, array in WORKLOADS[name].inputs().items():
        words = (key, DTYPES[array.dtype.name], *array.shape, "=", *array.ravel().tolist())
        lines.append(" ".join(map(str, words)))
    return "\n".join(lines) + "\n\n"


def cases() -> bytes:
    return subprocess.run(["tests/bits/write_cases"], check=True, capture_output=True).stdout


def digests(
    text: bytes, command: Sequence[str], cap: str = "", env: Mapping[str, str] = os.environ
) -> tuple[str, Lines]:
    """The instruction set, and for each run its name, digest and algorithms."""
    environment = {**env, "TENON_MAX_ISA": cap}
    done = subprocess.run(command, input=text, env=environment, check=True, capture_output=True)
    isa, *lines = done.stdout.decode().splitlines()
    return isa, [line.split("\t") for line in lines]


def differ_only_in_libm(one: list[str], other: list[str]) -> bool:
    """Some f64 functions are the C library's, whose last place varies. As f32 they agree."""
    uses_libm = one[2] == "naive" or one[0].split()[0] in ("Erf", "Gelu")
    return uses_libm and one[2:] == other[2:]


def assert_same(text: bytes, ours: Lines, theirs: Lines, *, same_libm: bool) -> None:
    runs = text.decode().split("\n\n")[:-1]
    different = [
        (run, one, other)
        for run, one, other in zip(runs, ours, theirs, strict=True)
        if one[1] != other[1] and (same_libm or not differ_only_in_libm(one, other))
    ]
    counts = collections.Counter(f"{one[0]} by {one[2]}" for _, one, _ in different)
    assert not different, f"{counts}, first:\n{different[0][0][:2000]}"
    refused = [line for line in ours if line[1] == "refused"]
    assert not [line for line in refused if line[0].startswith("model ")]
    assert len(refused) < len(runs) / 10
