"""In reproducible mode, AVX2, AVX-512 and NEON give the same bits."""

import os
from pathlib import Path

import pytest

from tests.bits.runs import DIGEST, LARGER_MODELS, MODELS, assert_same, cases, digests, model_text


def test_avx2_agrees_with_the_widest_set():
    text = cases() + "".join(map(model_text, MODELS + LARGER_MODELS)).encode()
    widest, ours = digests(text, [DIGEST])
    capped, theirs = digests(text, [DIGEST], "avx2")
    has_avx512 = "avx512bw" in Path("/proc/cpuinfo").read_text()
    assert (widest, capped) == ("avx512" if has_avx512 else "avx2", "avx2")
    assert_same(text, ours, theirs, same_libm=True)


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
    assert_same(text, digests(text, [DIGEST])[1], theirs, same_libm=False)
