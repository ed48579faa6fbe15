"""The release archive, unpacked under a path with a space in it."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.packages.outside import ANSWER, CHECKOUT, HERE, Outside
from tests.packages.own_libraries import assert_both_copies_work

ARCHIVE = Path("capi/release/tenon.tar.gz").absolute()


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    (user.folder / "my libs").mkdir()
    user.run("tar", "xf", ARCHIVE, within="my libs")
    (user.prefix,) = (user.folder / "my libs").iterdir()
    user.environment["PKG_CONFIG_PATH"] = str(user.prefix / "lib/pkgconfig")
    for folder in ("c", "plugin"):
        shutil.copytree(HERE / folder, user.folder / folder)
    return user


def compile_with(user, package, *arguments):
    flags = shlex.split(user.run("pkg-config", "--cflags", "--libs", package))
    user.run("cc", "-Wall", "-Werror", *arguments, *flags, f"-Wl,-rpath,{user.prefix}/lib")


def needed(user, file):
    return set(re.findall(r"NEEDED.*\[([\w+-]+)\.so", user.run("readelf", "--dynamic", file)))


def test_the_name_and_the_files_have_the_version_of_the_crates(user):
    version = re.search(r'^version = "(.*)"', (CHECKOUT / "Cargo.toml").read_text(), re.MULTILINE)[
        1
    ]
    assert user.prefix.name == f"tenon-{version}-linux-{user.run('uname', '-m').strip()}"
    assert user.run("pkg-config", "--modversion", "tenon") == f"{version}\n"


def test_the_shared_library_is_small_and_needs_only_the_runtimes(user):
    library = user.prefix / "lib/libtenon.so"
    assert library.stat().st_size <= 10_000_000
    stripped = user.prefix.parent / "stripped.so"
    user.run("strip", "-o", str(stripped), str(library))
    assert stripped.stat().st_size < 8_000_000
    others = needed(user, library) - {"libc", "libm", "libpthread", "libstdc++", "libgcc_s"}
    assert all(name.startswith("ld-linux") for name in others)


def test_each_library_inside_has_its_licence(user):
    pins = (CHECKOUT / "third_party/dependencies.bzl").read_text().split("def tenon_test_")[0]
    docs = user.prefix / "share/doc/tenon"
    assert {file.parent.name for file in docs.glob("third-party/*/LICENSE*")} == set(
        re.findall(r'name = "tenon_(\w+)"', pins)
    )
    assert "Apache License" in (docs / "LICENSE").read_text()


@pytest.mark.parametrize("package", ["tenon", "tenon-static"])
def test_pkg_config(user, package):
    compile_with(user, package, "c/main.c", "-o", "main")
    assert user.run("./main", user.model) == ANSWER
    assert ("libtenon" in needed(user, "main")) == (package == "tenon")


def test_find_package(user):
    user.run("cmake", "-S", "c", "-B", "build", f"-DCMAKE_PREFIX_PATH={user.prefix}")
    user.run("cmake", "--build", "build")
    for program in ("build/shared", "build/static"):
        assert user.run(program, user.model) == ANSWER
        assert ("libtenon" in needed(user, program)) == (program == "build/shared")


@pytest.mark.parametrize("package", ["tenon", "tenon-static"])
def test_a_plugin_leaves_nothing_behind(user, package):
    compile_with(user, package, "-shared", "-fPIC", "plugin/plugin.c", "-o", "plugin.so")
    user.run("cc", "plugin/host.c", "-pthread", "-ldl", "-o", "host")
    # Blocks in a thread's cache would count as in use.
    exact = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    early, late = (
        [int(count) for count in line.split()]
        for line in user.run("./host", "./plugin.so", user.model, env=exact).splitlines()
    )
    assert late[:2] == early[:2]
    assert late[0] == 2, "threads"
    assert late[2] - early[2] < 1000, "less than a byte of heap for each round"


def test_a_program_keeps_its_own_abseil_and_xnnpack(user):
    flags = user.run("pkg-config", "--libs", "tenon-static")
    assert_both_copies_work(user, *shlex.split(flags))


@pytest.fixture(scope="module")
def crate(user):
    user.copy_checkout()
    user.write_crate("app", "safe.rs", 'tenon = { path = "../tenon/bindings/rust/tenon" }')
    return {"TENON_CACHE_DIR": str(user.folder / "empty"), "CXX": "false"}


def test_cargo_offline(user, crate):
    env = {**crate, "TENON_LIB_DIR": str(user.prefix / "lib")}
    assert user.cargo_run("app", "--offline", env=env) == ANSWER
    assert not (user.folder / "empty").exists()


def test_the_crate_refuses_an_older_library(user, crate):
    old = user.folder / "old"
    old.mkdir()
    (old / "version.c").write_text("unsigned tenon_version(void) { return 7; }")
    user.run("cc", "-c", "-fPIC", "version.c", within="old")
    rename = "--redefine-sym=tenon_version=real_version"
    user.run("objcopy", rename, user.prefix / "lib/libtenon.a", old / "libtenon.a")
    user.run("ar", "rs", "libtenon.a", "version.o", within="old")
    env = {**crate, "TENON_LIB_DIR": str(old)}
    done = user.attempt("cargo", "run", "--offline", "--", user.model, within="app", env=env)
    assert done.returncode == 1
    assert "or later, but 0.0.7 is linked" in done.stderr
