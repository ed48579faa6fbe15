"""What the build script of tenon-sys asks of Bazel, and how it fails. Nothing native is built."""

import pytest

from tests.packages.outside import Outside


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    user.copy_checkout()
    user.write_crate("app", "sys.rs", 'tenon-sys = { path = "../tenon/bindings/rust/tenon-sys" }')
    user.environment.pop("CARGO_NET_OFFLINE", None)
    bazel = user.folder / "bazel"
    bazel.write_text('#!/bin/sh\necho "offline=$TENON_OFFLINE. $*" >&2\nexit 1\n')
    bazel.chmod(0o755)
    return user


def failure(user, *flags, **env):
    done = user.attempt("cargo", "build", *flags, within="app", env=env)
    assert done.returncode != 0
    return done.stderr


def bazel_line(user, *flags, **env):
    return failure(user, *flags, BAZEL_REAL=str(user.folder / "bazel"), **env)


def test_the_job_count_is_passed_on(user):
    line = bazel_line(user, "--jobs=1")
    assert "--jobs=1 " in line
    assert "offline=. " in line


def test_each_way_to_be_offline_is_passed_on(user):
    assert "offline=1. " in bazel_line(user, "--offline")
    assert "offline=1. " in bazel_line(user, "--frozen")
    assert "offline=1. " in bazel_line(user, "--config", "net.offline = true")
    assert "offline=1. " in bazel_line(user, CARGO_NET_OFFLINE="true")
    config = user.folder / ".cargo/config.toml"
    config.parent.mkdir()
    config.write_text("[net]\noffline = true  # On the train.\n")
    assert "offline=1. " in bazel_line(user)
    assert "offline=. " in bazel_line(user, CARGO_NET_OFFLINE="false")
    config.unlink()


def test_offline_without_bazel(user, tmp_path):
    (tmp_path / "bazel").symlink_to("/bin/false")  # Hides any that the user has.
    path = f"{tmp_path}:{user.environment['PATH']}"
    message = failure(user, "--offline", TENON_CACHE_DIR=str(tmp_path / "cache"), PATH=path)
    assert "Bazel 7 is missing, and this build is offline" in message
    assert "TENON_LIB_DIR" in message


def test_offline_without_the_sources(user, tmp_path):
    cache = user.run("bash", "-c", '. tenon/tools/cache_dir.sh; echo -n "$TENON_CACHE_DIR"')
    user.run("bash", "-c", 'ln -s "$0"/bazel-* "$1"', cache, tmp_path)
    message = failure(user, "--offline", TENON_CACHE_DIR=str(tmp_path), TENON_ARCHIVE_DIR="")
    assert "offline. Without a network, put Debian's" in message
    assert not (tmp_path / "apt").exists()


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"CC": "absent-cc"}, "`absent-cc` cannot compile C++20"),
        ({"TENON_LIB_DIR": "/"}, "holds no libtenon.a"),
        ({"TENON_LIB_DIR": "lib"}, "must be an absolute path"),
    ],
)
def test_what_is_missing_is_named(user, env, words):
    assert words in failure(user, **env)


def test_docs_rs_needs_no_native_library(user):
    env = {"DOCS_RS": "1", "CC": "false", "BAZEL_REAL": "/bin/false"}
    user.run("cargo", "doc", "--no-deps", "--all-features", "-p", "tenon", within="tenon", env=env)
    assert (user.folder / "target/doc/tenon/struct.Model.html").exists()
