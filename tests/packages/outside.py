"""A user's folder, away from the checkout, with a model in it."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import onnx
import onnx.parser

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]

MODEL = """<ir_version: 10, opset_import: ["": 21]>
dense (float[1, 3] x) => (y) <float[3, 2] w = {1, 0, 1, 3, 2, 0}> { z = MatMul(x, w)  y = Relu(z) }
"""
ANSWER = "[5.0, 0.0]\n"


class Outside:
    def __init__(self, folder: Path) -> None:
        assert not folder.resolve().is_relative_to(CHECKOUT)
        self.folder = folder
        self.model = folder / "model.onnx"
        onnx.save(onnx.parser.parse_model(MODEL), self.model)
        # Without what Bazel and tools/python have set for this test. Under a git hook, git's
        # variables would also send the commits that are made here to the user's repository.
        ours = ("TEST_", "RUNFILES_", "PYTHON", "TENON_LIB", "CARGO_TARGET_DIR", "GIT_")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.environment["CARGO_TARGET_DIR"] = str(folder / "target")

    def attempt(
        self, *command: str | Path, within: str | Path = ".", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        environment = {**self.environment, **(env or {})}
        return subprocess.run(
            command,
            cwd=self.folder / within,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def run(
        self, *command: str | Path, within: str | Path = ".", env: Mapping[str, str] | None = None
    ) -> str:
        done = self.attempt(*command, within=within, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cache(self) -> Path:
        script = f'. "{CHECKOUT}/tools/cache_dir.sh"; echo -n "$TENON_CACHE_DIR"'
        return Path(self.run("bash", "-c", script))

    def copy_checkout(self) -> Path:
        """A git repository of the working tree as it is."""
        listed = self.run("git", "-C", CHECKOUT, "ls-files", "-z", "-co", "--exclude-standard")
        copy = self.folder / "tenon"
        for name in filter(None, listed.split("\0")):
            if os.path.lexists(CHECKOUT / name):
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, copy / name, follow_symlinks=False)
        self.commit(copy)
        return copy

    def commit(self, folder: str | Path) -> str:
        """Commits every file there, and gives the commit's name."""
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        git += ["-c", "gc.auto=0", "-c", "commit.gpgSign=false"]
        for step in (("init",), ("add", "--force", "."), ("commit", "--message=Copy")):
            self.run(*git, *step, within=folder)
        return self.run("git", "rev-parse", "HEAD", within=folder).strip()

    def isolate_cargo(self) -> None:
        """Shares the user's registry, and keeps the test repository out of their home."""
        users = Path(self.environment.get("CARGO_HOME", Path.home() / ".cargo"))
        home = self.folder / "cargo-home"
        home.mkdir()
        (users / "registry").mkdir(parents=True, exist_ok=True)
        for name in ("registry", "config", "config.toml"):
            if (users / name).exists():
                (home / name).symlink_to(users / name)
        self.environment["CARGO_HOME"] = str(home)

    def write_crate(self, name: str, source: str, dependencies: str) -> None:
        crate = self.folder / name
        (crate / "src").mkdir(parents=True)
        shutil.copy(HERE / "crates" / source, crate / "src/main.rs")
        package = f'[package]\nname = "{name}"\nversion = "0.0.0"\nedition = "2024"\n'
        (crate / "Cargo.toml").write_text(f"{package}[workspace]\n[dependencies]\n{dependencies}\n")

    def cargo_run(self, name: str, *flags: str, env: Mapping[str, str] | None = None) -> str:
        return self.run("cargo", "run", *flags, "--", self.model, within=name, env=env)
