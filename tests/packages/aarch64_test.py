"""`cargo --target` for a Raspberry Pi 4 under qemu, with the oldest Rust that the crates allow."""

import os
import re
import shutil

import pytest

from tests.packages.outside import ANSWER, CHECKOUT, Outside

TARGET = "aarch64-unknown-linux-gnu"
EMULATOR = "qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"


def oldest_rust(user):
    version = re.search(r'rust-version = "(.*)"', (CHECKOUT / "Cargo.toml").read_text())[1]
    prefix = user.cache() / f"rust-{version}"
    if not (prefix / "installed").exists():
        conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")))
        names = ("rust", "rust-std-x86_64-unknown-linux-gnu", f"rust-std-{TARGET}")
        flags = ("--yes", "--no-deps", "--override-channels", "--channel=conda-forge")
        shutil.rmtree(prefix, ignore_errors=True)
        user.run(conda, "create", *flags, "--prefix", prefix, *(f"{n}={version}" for n in names))
        (prefix / "installed").touch()
    user.environment["PATH"] = f"{prefix}/bin{os.pathsep}{user.environment['PATH']}"
    assert user.run("rustc", "--version").startswith(f"rustc {version}.")


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    user.copy_checkout()
    oldest_rust(user)
    user.environment |= {
        "CARGO_PROFILE_DEV_DEBUG": "false",
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER": "aarch64-linux-gnu-gcc",
        "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER": EMULATOR,
        "TENON_EMULATOR": EMULATOR,
    }
    user.write_crate("app", "safe.rs", 'tenon = { path = "../tenon/bindings/rust/tenon" }')
    user.run("cargo", "build", "--target", TARGET, within="app")
    return user


def test_a_users_crate(user):
    assert "AArch64" in user.run("readelf", "--file-header", f"target/{TARGET}/debug/app")
    assert user.cargo_run("app", "--target", TARGET) == ANSWER


def test_the_crates_own_tests(user):
    (archive,) = user.folder.glob(f"target/{TARGET}/debug/build/*/out/lib/libtenon.a")
    flags = ("--locked", "--all-features", "--tests", "--no-fail-fast", "--target", TARGET)
    env = {"TENON_LIB_DIR": str(archive.parent)}
    done = user.attempt("cargo", "test", *flags, within="tenon", env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert sum(map(int, re.findall(r"ok\. (\d+) passed", done.stdout))) > 80
