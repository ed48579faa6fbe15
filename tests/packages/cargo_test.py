"""The crates as a user gets them, each building the native library by itself."""

import numpy as np
import pytest

from tests.packages.outside import ANSWER, Outside


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    user.isolate_cargo()
    user.url = user.copy_checkout().as_uri()
    return user


def test_by_git_url(user):
    user.write_crate("git-safe", "safe.rs", f'tenon = {{ git = "{user.url}" }}')
    user.write_crate("git-sys", "sys.rs", f'tenon-sys = {{ git = "{user.url}" }}')
    assert user.cargo_run("git-safe") == ANSWER
    assert user.cargo_run("git-sys") == ANSWER
    assert "bindgen" not in (user.folder / "git-safe/Cargo.lock").read_text()
    (clone,) = user.folder.glob("cargo-home/git/checkouts/*/*")
    assert user.run("git", "-C", clone, "status", "--short", "--ignored") == "?? .cargo-ok\n"


def test_cargo_install(user):
    user.run("cargo", "install", "--git", user.url, "--locked", "--debug", "--root=.", "tenon-cli")
    np.save(user.folder / "x.npy", np.float32([[1, -2, 3]]))
    user.run("bin/tenon", "run", user.model, "--input", "x=x.npy", "--output-dir", ".")
    assert np.load(user.folder / "y.npy").tolist() == [[5, 0]]


def test_from_packages(user):
    crates = ("tenon-sys", "tenon", "tenon-cli")
    user.run("cargo", "package", "--no-verify", *(f"-p{name}" for name in crates), within="tenon")
    # Out of reach, so that a package cannot lean on it.
    (user.folder / "tenon").rename(user.folder / "gone")
    patches = "\n[patch.crates-io]\n"
    for name in crates:
        (archive,) = user.folder.glob(f"target/package/{name}-[0-9]*.crate")
        assert archive.stat().st_size < 10_000_000
        user.run("tar", "xf", archive)
        assert (user.folder / archive.stem / "LICENSE").exists()
        patches += f'{name} = {{ path = "../{archive.stem}" }}\n' * (name != "tenon-cli")
    user.write_crate("packed-safe", "safe.rs", f'tenon = "0.1"{patches}')
    user.write_crate("packed-sys", "sys.rs", f'tenon-sys = "0.1"{patches}')
    assert user.cargo_run("packed-safe") == ANSWER
    assert user.cargo_run("packed-sys") == ANSWER
    (user.folder / "gone").rename(user.folder / "tenon")
