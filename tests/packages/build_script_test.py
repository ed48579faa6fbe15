"""What the build script of tenon-sys asks of a compiler, and how it fails. Nothing is compiled."""

import pytest

from tests.packages.outside import Outside

# Stands in for a compiler wrapper. It writes empty objects, and lets the compiler answer the rest.
WRAPPER = """#!/bin/bash
[[ " $* " == *" -c "* ]] || exec "$@"
echo "$*" >>"$(dirname "$0")/commands"
while [[ $1 != -o ]]; do shift; done
: >"$2"
"""


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = Outside(tmp_path_factory.mktemp("user"))
    user.copy_checkout()
    user.write_crate("app", "sys.rs", 'tenon-sys = { path = "../tenon/bindings/rust/tenon-sys" }')
    user.environment.pop("CARGO_NET_OFFLINE", None)
    user.run("cargo", "fetch", within="app")
    (user.folder / "sccache").write_text(WRAPPER)
    (user.folder / "sccache").chmod(0o755)
    return user


def commands(user, *flags, **env):
    """Those for Tenon's own units."""
    wrapper = user.folder / "sccache"
    env |= {"CC": f"{wrapper} gcc", "CXX": f"{wrapper} g++", "AR": "ar"}
    (user.folder / "commands").write_text("")
    done = user.attempt("cargo", "check", *flags, within="app", env=env)
    assert "custom build command" not in done.stderr
    lines = [line.split() for line in (user.folder / "commands").read_text().splitlines()]
    ours = [words for words in lines if "-fomit-frame-pointer" in words]
    assert len(ours) > 30
    return ours


def failure(user, *flags, **env):
    done = user.attempt("cargo", "build", *flags, within="app", env=env)
    assert done.returncode != 0
    return done.stderr


@pytest.mark.parametrize("profile", ["dev", "release"])
def test_every_profile_is_optimised_alike(user, profile):
    levels = {
        tuple(word for word in words if word.startswith(("-O", "-g")))
        for words in commands(user, "--profile", profile)
    }
    # Packages without an inner loop are compiled for size, as by Bazel.
    assert levels == {("-O2",), ("-O2", "-Os")}


def test_the_users_flags_count_unless_they_would_change_results(user):
    for words in commands(user, CXXFLAGS="-O3 -ffast-math -std=c++17"):
        assert words.index("-O2") < words.index("-O3")
        later = words[words.index("-std=c++17") :]
        assert {"-std=c++20", "-fno-fast-math", "-ffp-contract=off"} <= set(later)


def test_an_unlisted_target_gets_portable_code(user):
    for words in commands(user, "--target", "riscv64gc-unknown-linux-gnu"):
        assert "-DHWY_COMPILE_ONLY_STATIC" in words
    assert "-mavx" not in (user.folder / "commands").read_text()


def test_a_checkout_without_links(user):
    link = user.folder / "tenon/bindings/rust/tenon-sys/source/core"
    link.rename(user.folder / "link")
    link.write_text("../../../../core")
    assert any(word.endswith("tenon-sys/../../..") for word in commands(user)[0])
    (user.folder / "link").rename(link)


def test_each_way_to_be_offline_stops_fetching(user, tmp_path):
    # Neither route may leave this machine, even where fetching is allowed.
    (tmp_path / "apt-get").symlink_to("/bin/false")
    empty = {
        "GIT_ALLOW_PROTOCOL": "file",
        "PATH": f"{tmp_path}:{user.environment['PATH']}",
        "TENON_ARCHIVE_DIR": "",
        "TENON_CACHE_DIR": str(tmp_path / "cache"),
    }

    def is_offline(*flags, **env):
        message = failure(user, *flags, **empty, **env)
        assert "Without a network, put Debian's" in message
        return "abseil-cpp offline." in message

    assert not is_offline()
    assert is_offline("--offline")
    assert is_offline("--frozen")
    assert is_offline("--config", "net.offline = true")
    assert is_offline(CARGO_NET_OFFLINE="true")
    config = user.folder / ".cargo/config.toml"
    config.parent.mkdir()
    config.write_text("[net]\noffline = true  # On the train.\n")
    assert is_offline()
    assert not is_offline(CARGO_NET_OFFLINE="false")
    config.unlink()


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"CXX": "absent-c++"}, "`absent-c++` cannot compile C++20"),
        ({"TENON_LIB_DIR": "/"}, "holds no libtenon.a"),
        ({"TENON_LIB_DIR": "lib"}, "must be an absolute path"),
    ],
)
def test_what_is_missing_is_named(user, env, words):
    assert words in failure(user, **env)


def test_docs_rs_needs_no_native_library(user):
    env = {"DOCS_RS": "1", "CC": "false", "CXX": "false"}
    user.run("cargo", "doc", "--no-deps", "--all-features", "-p", "tenon", within="tenon", env=env)
    assert (user.folder / "target/doc/tenon/struct.Model.html").exists()
