"""In reproducible mode, AVX2, AVX-512 and NEON give the same bits."""

import collections
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.models.workloads import WORKLOADS

DIGEST = "tests/bits/digest"
# Between them they have every family of fast kernel. An emulator takes minutes for each.
MODELS = ("resnet18", "mobilenet_v3_large", "minilm_16", "mobilenet_v2_int8", "silero")
LARGER_MODELS = ("resnet50", "efficientnet_b0", "minilm_512", "resnet50_int8", "minilm_int8")
LARGER_MODELS += ("ocr_detection", "ocr_recognition", "piper")
DTYPES = {"float32": "f32", "int64": "i64"}


def model_text(name):
    lines = [f"model {WORKLOADS[name].path()}"]
    for key, array in WORKLOADS[name].inputs().items():
        words = (key, DTYPES[array.dtype.name], *array.shape, "=", *array.ravel().tolist())
        lines.append(" ".join(map(str, words)))
    return "\n".join(lines) + "\n\n"


def cases():
    return subprocess.run(["tests/bits/write_cases"], check=True, capture_output=True).stdout


def digests(text, command, cap=""):
    """The instruction set, and for each run its name, digest and algorithms."""
    environment = os.environ | {"TENON_MAX_ISA": cap}
    done = subprocess.run(command, input=text, env=environment, check=True, capture_output=True)
    isa, *lines = done.stdout.decode().splitlines()
    return isa, [line.split("\t") for line in lines]


def is_outside_the_promise(run):
    """The C library's erf differs in f64's last place between x86 and Arm."""
    return re.search(r"(Erf|Gelu)\b.*\nf64 ", run, re.DOTALL) is not None


def assert_same(text, ours, theirs):
    runs = text.decode().split("\n\n")[:-1]
    different = [
        (run, one, other)
        for run, one, other in zip(runs, ours, theirs, strict=True)
        if one[1] != other[1] and not is_outside_the_promise(run)
    ]
    counts = collections.Counter(f"{one[0]} by {one[2]}" for _, one, _ in different)
    assert not different, f"{counts}, first:\n{different[0][0][:2000]}"
    refused = [line for line in ours if line[1] == "refused"]
    assert not [line for line in refused if line[0].startswith("model ")]
    assert len(refused) < len(runs) / 10


def test_avx2_agrees_with_the_widest_set():
    text = cases() + "".join(map(model_text, MODELS + LARGER_MODELS)).encode()
    widest, ours = digests(text, [DIGEST])
    capped, theirs = digests(text, [DIGEST], "avx2")
    has_avx512 = "avx512bw" in Path("/proc/cpuinfo").read_text()
    assert (widest, capped) == ("avx512" if has_avx512 else "avx2", "avx2")
    assert_same(text, ours, theirs)


@pytest.mark.parametrize(
    ("cpu", "models"),
    [("cortex-a72", MODELS), ("neoverse-n1", ["minilm_int8"]), ("max", ["mobilenet_v2_int8"])],
    ids=["baseline", "dot-product", "i8mm"],
)
def test_aarch64_agrees_with_x86(cpu, models):
    text = cases() + "".join(map(model_text, models)).encode()
    emulator = ["qemu-aarch64", "-cpu", cpu, "-L", "/usr/aarch64-linux-gnu"]
    isa, theirs = digests(text, [*emulator, os.environ["TENON_AARCH64_DIGEST"]])
    assert isa == "neon"
    assert_same(text, digests(text, [DIGEST])[1], theirs)
