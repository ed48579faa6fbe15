"""The crates as a user gets them, each building the native library by itself."""

import re
import shutil

import numpy as np
import pytest

from tests.packages.outside import ANSWER, CHECKOUT, Outside
from tests.packages.own_libraries import assert_both_copies_work, own_archives

PLAN = "bindings/rust/tenon-sys/build/plan.rs"
PIN = re.compile(r'&\["([^"]+)", "(\w{64})", "(\d)", "([^"]+)", "(\w{40})"\]')


def mirror_upstreams(user):
    """Leaves git as the only route, to local mirrors whose commits replace the pinned ones."""
    plan = (CHECKOUT / PLAN).read_text()
    for pin in PIN.findall(plan):
        mirror = user.folder / f"mirror/{pin[3]}.git"
        mirror.mkdir(parents=True)
        user.run("bash", CHECKOUT / "third_party/fetch.sh", *pin, within=mirror)
        plan = plan.replace(pin[4], user.commit(mirror))
    (user.folder / "tenon" / PLAN).write_text(plan)
    user.commit("tenon")
    (user.folder / "gitconfig").write_text(
        f'[url "file://{user.folder}/mirror/"]\ninsteadOf = https://github.com/\n'
    )
    (user.folder / "hidden").mkdir()
    for program in ("apt-get", "bazel", "micromamba"):
        (user.folder / "hidden" / program).symlink_to("/bin/false")
    user.environment |= {
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_GLOBAL": str(user.folder / "gitconfig"),
        "PATH": f"{user.folder / 'hidden'}:{user.environment['PATH']}",
        "TENON_ARCHIVE_DIR": "",
        "TENON_CACHE_DIR": str(user.folder / "cache"),
    }


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    user.isolate_cargo()
    user.url = user.copy_checkout().as_uri()
    mirror_upstreams(user)
    user.write_crate("git-safe", "safe.rs", f'tenon = {{ git = "{user.url}" }}')
    user.run("cargo", "build", within="git-safe")
    (user.archive,) = user.folder.glob("target/debug/build/*/out/lib/libtenon.a")
    return user


def test_by_git_url(user):
    user.write_crate("git-sys", "sys.rs", f'tenon-sys = {{ git = "{user.url}" }}')
    assert user.cargo_run("git-safe") == ANSWER
    assert user.cargo_run("git-sys") == ANSWER
    assert "bindgen" not in (user.folder / "git-safe/Cargo.lock").read_text()
    assert len(list(user.folder.glob("cache/archives/*.pack"))) == 7
    (clone,) = user.folder.glob("cargo-home/git/checkouts/*/*")
    assert user.run("git", "-C", clone, "status", "--short", "--ignored") == "?? .cargo-ok\n"


def test_a_program_keeps_its_own_abseil_and_xnnpack(user):
    def symbols(*archives):
        listed = user.run("nm", "--defined-only", "--extern-only", "--demangle", *archives)
        return set(re.findall(r"^\w+ \w (.+)", listed, re.MULTILINE))

    ours = symbols(user.archive)
    assert "tenon_own_xnn_initialize" in ours
    compilers_own = r"std::|__gnu_cxx|^DW\.ref\.|^typeinfo name for void"
    assert [s for s in ours if not re.search(f"tenon|{compilers_own}", s)] == []
    assert [s for s in ours & symbols(*own_archives()) if re.search("absl|xnn", s)] == []
    assert_both_copies_work(user, user.archive, "-lstdc++", "-lm", "-pthread")


def test_cargo_install_with_flags_for_speed_and_the_mirror_gone(user):
    shutil.rmtree(user.folder / "mirror")
    flags = "-march=native -ffast-math"
    env = {"CFLAGS": flags, "CXXFLAGS": f"{flags} -std=c++17"}
    install = ("install", "--git", user.url, "--locked", "--debug", "--root=.", "tenon-cli")
    user.run("cargo", *install, env=env)
    np.save(user.folder / "x.npy", np.float32([[1, -2, 3]]))
    np.save(user.folder / "nan.npy", np.float32([[1, np.nan, 3]]))
    for cap in ("", "avx2", "sse2"):
        for x, y in (("x", [[5, 0]]), ("nan", [[np.nan, np.nan]])):
            run = ("run", user.model, "--input", f"x={x}.npy", "--output-dir", ".")
            user.run("bin/tenon", *run, env={"TENON_MAX_ISA": cap})
            np.testing.assert_array_equal(np.load(user.folder / "y.npy"), y)


def test_from_vendored_packages_offline_and_without_a_home(tmp_path):
    user = Outside(tmp_path)
    user.isolate_cargo()
    user.copy_checkout()
    user.run("tenon/tools/package", "--no-verify")
    user.run("tenon/tools/bazel", "clean", "--expunge")
    shutil.rmtree(user.folder / "tenon")
    # `cargo vendor` leaves path dependencies alone, so each package becomes a repository.
    patches = "\n[patch.crates-io]\n"
    for name in ("tenon-sys", "tenon", "tenon-cli"):
        (archive,) = user.folder.glob(f"target/package/{name}-[0-9]*.crate")
        assert archive.stat().st_size < 10_000_000
        user.run("tar", "xf", archive)
        package = user.folder / archive.stem
        assert (package / "LICENSE").exists()
        user.commit(package)
        patches += f'{name} = {{ git = "{package.as_uri()}" }}\n' * (name != "tenon-cli")
    assert len(list(user.folder.glob("tenon-sys-*/vendor/*/LICENSE*"))) >= 7
    user.write_crate("app", "safe.rs", f'tenon = "0.1"{patches}')
    (user.folder / "app/.cargo").mkdir()
    (user.folder / "app/.cargo/config.toml").write_text(user.run("cargo", "vendor", within="app"))

    # Nothing but Rust, and the compiler with its binutils.
    tools = user.folder / "tools"
    tools.mkdir()
    for program in ("cc", "c++", "as", "ar", "ld"):
        (tools / program).symlink_to(shutil.which(program))
    rust = user.run("rustc", "--print", "sysroot").strip()
    user.environment = {"PATH": f"{rust}/bin:{tools}", "CARGO_HOME": str(user.folder / "empty")}
    assert user.cargo_run("app", "--frozen") == ANSWER
