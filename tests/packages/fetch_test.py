"""Fetching a source by git leaves the user's repository alone, even from one of its hooks."""

import os
import shlex

import pytest

from tests.packages.outside import CHECKOUT, Outside

FETCH = CHECKOUT / "third_party/fetch.sh"


class Scratch(Outside):
    """An upstream, a user's repository with a linked worktree, and no route but git's to files."""

    def __init__(self, folder):
        super().__init__(folder)
        for name in ("upstream.git", "user", "fetched", "bin"):
            (folder / name).mkdir()
        self.script("bin/apt-get", "exit 1")
        (folder / "config").write_text(
            f'[url "file://{folder}/"]\ninsteadOf = https://github.com/owner/\n'
            "[user]\nname = test\nemail = test@example.invalid\n"
        )
        self.environment.pop("TENON_OFFLINE", None)
        self.environment |= {
            "GIT_ALLOW_PROTOCOL": "file",
            "GIT_CONFIG_GLOBAL": str(folder / "config"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "TENON_CACHE_DIR": str(folder / "cache"),
        }
        for name in ("upstream.git", "user"):
            (folder / name / f"{name}.txt").write_text(name)
            for step in ("init", "add .", "commit --message=First"):
                self.run("git", *step.split(), within=name)
        self.run("git", "worktree", "add", "../linked", within="user")
        commit = self.run("git", "rev-parse", "HEAD", within="upstream.git").strip()
        self.fetch = ["bash", str(FETCH), "a_1.tar.gz", "0", "1", "owner/upstream", commit]

    def script(self, name, text):
        (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)

    def users_files(self):
        paths = [path for name in ("user", "linked") for path in (self.folder / name).rglob("*")]
        return {path: path.is_file() and path.read_bytes() for path in paths}

    def fetched(self):
        return [path.name for path in (self.folder / "fetched").iterdir()]


def test_from_a_hook_in_a_linked_worktree(tmp_path):
    scratch = Scratch(tmp_path)
    # It refuses the commit, so that git itself has nothing to change.
    hook = f"cd ../fetched && {shlex.join(scratch.fetch)}; exit 1"
    scratch.script("user/.git/hooks/pre-commit", hook)
    commit = ("git", "commit", "--allow-empty", "--message=Second")
    before = scratch.users_files()
    assert scratch.attempt(*commit, within="linked").returncode == 1
    after = scratch.users_files()
    # git refreshes its index before any hook.
    assert {path.name for path in before | after if before.get(path) != after.get(path)} <= {
        "index"
    }
    assert not scratch.run("git", "status", "--short", within="linked")
    assert scratch.fetched() == ["upstream.git.txt"]


@pytest.mark.parametrize(
    ("variable", "path"),
    [
        ("GIT_DIR", "user/.git"),
        ("GIT_COMMON_DIR", "user/.git"),
        ("GIT_WORK_TREE", "user"),
        ("GIT_INDEX_FILE", "user/.git/index"),
        ("GIT_OBJECT_DIRECTORY", "user/.git/objects"),
        ("GIT_SHALLOW_FILE", "user/.git/shallow"),
        ("GIT_TRACE", "user/trace"),
    ],
)
def test_with_a_variable_that_names_the_users_repository(tmp_path, variable, path):
    scratch = Scratch(tmp_path)
    before = scratch.users_files()
    scratch.run(*scratch.fetch, within="fetched", env={variable: str(tmp_path / path)})
    assert scratch.users_files() == before
    assert scratch.fetched() == ["upstream.git.txt"]


def test_a_commit_is_fetched_once_and_verified_each_time(tmp_path):
    scratch = Scratch(tmp_path)
    scratch.run(*scratch.fetch, within="fetched")
    (tmp_path / "upstream.git").rename(tmp_path / "gone")
    (tmp_path / "fetched/upstream.git.txt").unlink()
    scratch.run(*scratch.fetch, within="fetched", env={"TENON_OFFLINE": "1"})
    assert scratch.fetched() == ["upstream.git.txt"]

    (pack,) = tmp_path.glob("cache/archives/*.pack")
    script = 'git pack-objects --revs --stdout <<<HEAD >"$0"'
    scratch.run("bash", "-c", script, pack, within="user")
    (tmp_path / "fetched/upstream.git.txt").unlink()
    assert scratch.attempt(*scratch.fetch, within="fetched").returncode == 1
    assert scratch.fetched() == []
    (tmp_path / "gone").rename(tmp_path / "upstream.git")
    scratch.run(*scratch.fetch, within="fetched")
    assert scratch.fetched() == ["upstream.git.txt"]


def test_with_a_cache_that_cannot_be_written(tmp_path):
    scratch = Scratch(tmp_path)
    scratch.run(*scratch.fetch, within="fetched", env={"TENON_CACHE_DIR": "/dev/null/cache"})
    assert scratch.fetched() == ["upstream.git.txt"]


def test_the_users_hooks_do_not_run(tmp_path):
    scratch = Scratch(tmp_path)
    scratch.script("bin/post-checkout", "touch hooked")
    scratch.run("git", "config", "--global", "core.hooksPath", tmp_path / "bin")
    scratch.run(*scratch.fetch, within="fetched")
    assert scratch.fetched() == ["upstream.git.txt"]


def test_within_a_repository_its_git_folder_is_kept(tmp_path):
    scratch = Scratch(tmp_path)
    before = scratch.users_files()
    scratch.run(*scratch.fetch, within="user")
    assert scratch.users_files() == before | {tmp_path / "user/upstream.git.txt": b"upstream.git"}


def test_the_tests_own_commits_ignore_a_hooks_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    Scratch(tmp_path)
    assert not (tmp_path / "elsewhere").exists()
