"""The release archive of each other system. `-k` picks one by the name in each test's id."""

import functools
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.bits import runs
from tests.models.zoo import MODELS
from tests.packages.outside import CHECKOUT
from tests.platforms.cross import Cross

ABSEIL = Path("external/tenon_abseil/LICENSE").resolve().parent
C_TESTS = sorted(path.name for path in (CHECKOUT / "tests/capi").glob("*_test.c"))
THREADED_C_TESTS = ("context_test.c", "first_use_test.c")
RUNNABLE = ("glibc", "glibc_arm", "musl", "wasm", "windows")
LINKINGS = [(name, "static") for name in RUNNABLE] + [("glibc", "shared"), ("windows", "shared")]
EXPORTS = set((CHECKOUT / "capi/exports.txt").read_text().split())


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    @functools.cache
    def user_of(name):
        user = Cross(tmp_path_factory.mktemp(name), name)
        for library in (*user.prefix.glob("bin/*.dll"), *user.prefix.glob("lib/*.so")):
            shutil.copy(library, user.folder)
        if name == "windows":
            user.run("wineboot")  # Its first start prints.
        return user

    return user_of


def run(user, program, *arguments):
    done = user.attempt(*user.emulated(program), *arguments)
    assert done.returncode == 0, done.stderr
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize(
    ("name", "linking", "source"),
    [
        (name, linking, source)
        for name, linking in LINKINGS
        for source in C_TESTS
        if name != "wasm" or source not in THREADED_C_TESTS
    ],
)
def test_the_c_tests(users, name, linking, source):
    user = users(name)
    program = user.build(f"tests/capi/{source}", "tests/capi/harness.c", static=linking == "static")
    assert run(user, program) == ""


@pytest.mark.parametrize(("name", "linking"), LINKINGS)
def test_a_photograph_is_classified(users, name, linking):
    user = users(name)
    files = (MODELS["mobilenet_v2"].path(), user.photograph())
    program = user.build("capi/examples/classify.c", static=linking == "static")
    ours = run(user, program, *files)
    native = subprocess.check_output(["capi/examples/classify", *files], text=True)
    (best, logit), expected = (re.findall(r"[\d.]+", text) for text in (ours, native))
    assert (best, float(logit)) == (expected[0], pytest.approx(float(expected[1]), abs=2e-4))


@pytest.mark.parametrize("name", RUNNABLE)
def test_paths_are_utf8(users, name):
    user = users(name)
    folder = user.folder / "模型 é"
    folder.mkdir()
    model = onnx.load(user.model)
    (weights,) = model.graph.initializer
    data = onnx.numpy_helper.to_array(weights).astype(np.float32).tobytes()
    outside = user.folder / "outside.bin"
    for path in (outside, folder / "βάρη.bin"):
        path.write_bytes(data)
    escapes = ("../outside.bin", "..\\outside.bin", str(outside), f"Z:{outside}")
    locations = {f"escape{i}.onnx": each for i, each in enumerate(escapes)}
    for file, location in (locations | {"modèle 😀.onnx": "βάρη.bin"}).items():
        weights.ClearField("float_data")
        weights.ClearField("external_data")
        weights.data_location = onnx.TensorProto.EXTERNAL
        weights.external_data.add(key="location", value=location)
        (folder / file).write_bytes(model.SerializeToString())
    user.environment["LC_ALL"] = "C.UTF-8"
    assert run(user, user.build("tests/platforms/paths.c", "tests/capi/harness.c")) == ""
    assert "MatMul" in (folder / "кэш.txt").read_text()


@functools.cache
def digest_command(user):
    """It calls the library's inside, so it links the objects as Cargo compiled them."""
    found = Path(user.environment["CARGO_TARGET_DIR"], user.target).glob(
        "debug/build/*/out/lib/*.a"
    )
    archive = max(found, key=lambda path: path.stat().st_mtime)
    sources = (CHECKOUT / "tests/bits/digest.cc", CHECKOUT / "tests/fuzz/operator_text.cc")
    flags = [
        "-std=c++20",
        "-O1",
        "-DNDEBUG",
        f"-I{ABSEIL}",
        "-Dlts_20240722=tenon_own_lts_20240722",
    ]
    libraries = {"wasm": [], "windows": ["-ldbghelp"]}.get(user.name, ["-pthread"])
    libraries += ["-static-libstdc++"] * user.name.startswith("glibc")
    return user.emulated(user.link("TENON_CXX", *sources, *flags, archive, *libraries))


def work(models):
    return runs.cases() + "".join(map(runs.model_text, models)).encode()


@pytest.mark.parametrize("name", ["glibc", "musl", "wasm", "windows"])
def test_the_checker(users, name):
    user, text = users(name), work(["resnet18", "minilm_16", "mobilenet_v2_int8", "silero"])
    isa, theirs = runs.digests(text, [*digest_command(user), "check"], env=user.environment)
    native_isa, native = runs.digests(text, [runs.DIGEST, "check"])
    assert isa == ("simd128" if name == "wasm" else native_isa)
    failures = [line[1] for line in theirs if line[1] not in ("passed", "refused")]
    assert not failures, "\n".join(failures)
    assert [line[1] for line in theirs] == [line[1] for line in native]
    assert sum(line[1] == "passed" and "simd." in line[2] for line in theirs) > len(theirs) / 2


@pytest.mark.parametrize("name", ["glibc", "musl", "windows"])
def test_the_bits_are_those_of_bazels_build(users, name):
    user, text = users(name), work(runs.MODELS + runs.LARGER_MODELS)
    _, theirs = runs.digests(text, digest_command(user), env=user.environment)
    runs.assert_same(text, runs.digests(text, [runs.DIGEST])[1], theirs, same_libm=False)


@pytest.mark.parametrize("name", ["glibc", "glibc_arm"])
def test_the_libraries_need_only_an_old_c_library(users, name):
    user = users(name)
    library = user.prefix / "lib/libtenon.so"
    dynamic = user.run("readelf", "--dynamic", "--version-info", library)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", dynamic))) <= 28
    assert "stdc++" not in dynamic
    assert library.stat().st_size < 8_000_000
    for flag, file in (("--dynamic", library), ("--extern-only", user.prefix / "lib/libtenon.a")):
        listed = user.run("nm", "--defined-only", flag, file)
        assert set(re.findall(r"^\w+ \w (\S+)", listed, re.MULTILINE)) == EXPORTS


@pytest.mark.parametrize("name", ["glibc", "glibc_arm"])
def test_the_stand_in_for_onnx_runtime_is_in_its_own_folder(users, name):
    user = users(name)
    folder = user.prefix / "onnxruntime"
    dynamic = user.run("readelf", "--dynamic", "--version-info", folder / "libonnxruntime.so")
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", dynamic))) <= 28
    assert "stdc++" not in dynamic
    source = user.folder / "first_version.c"
    source.write_text(
        "typedef const void* GetApi(unsigned); GetApi** OrtGetApiBase(void);"
        "int main(void) { return !OrtGetApiBase()[0](1); }"
    )
    shutil.copy(folder / "libonnxruntime.so.1", user.folder)
    assert run(user, user.link("TENON_CC", source, f"-L{folder}", "-lonnxruntime")) == ""


def test_the_windows_dll_needs_only_the_system(users):
    user = users("windows")
    table = user.run("x86_64-w64-mingw32-objdump", "-p", user.prefix / "bin/tenon.dll")
    needed = {name.lower() for name in re.findall(r"DLL Name: (\w+)", table)}
    assert "kernel32" in needed
    assert needed <= {"kernel32", "msvcrt", "dbghelp", "advapi32"}
    assert set(re.findall(r"^\t\[ *\d+\] (\w+)$", table, re.MULTILINE)) == EXPORTS


def test_the_crates_on_windows(users):
    user = users("windows")
    flags = ("--locked", "--all-features", "--tests", "--no-fail-fast", "--target", user.target)
    env = {"TENON_LIB_DIR": str(user.prefix / "lib"), "CARGO_PROFILE_DEV_DEBUG": "false"}
    env["CARGO_TARGET_DIR"] = str(user.cache() / "cross/crates")
    env["TENON_EMULATOR"] = ""  # Within Wine, a test starts the command by itself.
    source = CHECKOUT / "tests/platforms/process_prng.c"
    user.run(user.environment["TENON_CC"], "-shared", source, "-o", "bcryptprimitives.dll")
    env["WINEPATH"] = f"{user.environment['WINEPATH']};{user.folder}"
    done = user.attempt("cargo", "test", *flags, within=CHECKOUT, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert sum(map(int, re.findall(r"ok\. (\d+) passed", done.stdout))) > 80


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_macos_links(users, linking):
    user = users("macos")
    program = user.build("capi/examples/classify.c", static=linking == "static").read_bytes()
    assert program.startswith(bytes.fromhex("cffaedfe0c000001")), "64-bit Mach-O for Arm"
    assert (b"@rpath/libtenon.dylib" in program) == (linking == "shared")
