"""The linters other than clang-tidy. Each takes the chosen files and all of the project's."""

import fcntl
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.linting.job import CACHE, ROOT, Job, SetupError, output_of

BUILDIFIER_VERSION = "8.5.1"
PINNED = Path(sys.executable).parent


def _matching(pattern: str, paths: Sequence[str]) -> list[str]:
    return [path for path in paths if re.search(pattern, path)]


def clang_format(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    if files := _matching(r"\.(c|cc|h)$", chosen):
        program = f"{PINNED}/clang-format"
        check = [program, "--dry-run", "--Werror", *files]
        yield Job("clang-format", check, [*files, ".clang-format"], fix=[program, "-i", *files])


def _buildifier_program() -> str:
    prefix = CACHE / f"buildifier-{BUILDIFIER_VERSION}"
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if conda and not (prefix / "installed").exists():
            print(f"Installing buildifier from conda-forge into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
            package = f"buildifier={BUILDIFIER_VERSION}"
            output_of(conda, "create", *options, f"--prefix={prefix}", package)
            (prefix / "installed").touch()
    if found := shutil.which("buildifier", path=prefix / "bin") or shutil.which("buildifier"):
        return found
    raise SetupError(
        f"buildifier is missing. Install micromamba or buildifier {BUILDIFIER_VERSION}."
    )


def buildifier(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    if files := _matching(r"(^|/|\.)(BUILD|WORKSPACE|bzl|bazel)$(?<!/bazel)", chosen):
        # Bazel 7 has these rules built in, and loading them would need more downloads.
        native = ["cc-binary", "cc-library", "cc-test", "cc-common", "cc-info", "cc-import"]
        native += ["cc-shared-library", "sh-binary", "sh-library", "sh-test", "py"]
        program = _buildifier_program()
        command = [program, "--warnings=" + ",".join(f"-native-{name}" for name in native)]
        yield Job(
            "buildifier",
            [*command, "--mode=check", "--lint=warn", *files],
            files,
            version=output_of(program, "--version"),
            fix=[*command, "--mode=fix", "--lint=fix", *files],
        )


def _is_shell(path: str) -> bool:
    with open(ROOT / path, "rb") as file:
        return path.endswith(".sh") or bool(re.match(rb"#!.*\b(ba)?sh\b", file.readline(80)))


def shellcheck(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    if files := list(filter(_is_shell, chosen)):
        command = [f"{PINNED}/shellcheck", "--external-sources", *files]
        yield Job("shellcheck", command, files + _matching(r"\.sh$", everything))


def ruff(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    if files := _matching(r"\.py$", chosen):
        check = [f"{PINNED}/ruff", "check", "--no-cache", *files]
        reformat = [f"{PINNED}/ruff", "format", "--no-cache", *files]
        inputs = [*files, "pyproject.toml"]
        yield Job("ruff check", check, inputs, fix=[*check, "--fix"])
        yield Job("ruff format", [*reformat, "--diff"], inputs, fix=reformat)


def mypy(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    if files := _matching(r"(?<!_test)\.py$", chosen):
        # The code is checked against the packages that it runs with.
        python = output_of("tools/python", "-c", "import sys; print(sys.executable)")
        command = [f"{PINNED}/mypy", f"--python-executable={python}", f"--cache-dir={CACHE}/mypy"]
        yield Job("mypy", command + files, _matching(r"\.py$|^pyproject\.toml$", everything))


def _rust_component_version(command: str, component: str) -> str:
    try:
        return output_of("cargo", command, "--version")
    except (SetupError, FileNotFoundError) as error:
        raise SetupError(
            f"{component} is missing. Run: rustup component add {component}"
        ) from error


def rust(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    """Cargo works on the whole workspace, whichever of its files is chosen."""
    workspace = r"^(bindings/(rust|onnxruntime)/|Cargo\.|rustfmt\.toml$|tools/cargo$)"
    if _matching(workspace, chosen):
        inputs = _matching(workspace, everything)
        reformat = ["cargo", "fmt", "--all"]
        version = _rust_component_version("fmt", "rustfmt")
        yield Job("rustfmt", [*reformat, "--check"], inputs, version, fix=reformat)
        clippy = ["tools/cargo", "clippy", "--quiet", "--all-targets", "--", "--deny=warnings"]
        yield Job("clippy", clippy, inputs, _rust_component_version("clippy", "clippy"))


def clients(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    """The clients of ONNX Runtime are a Cargo workspace of their own."""
    folder = "tests/onnxruntime/clients"
    if _matching(f"^{folder}/", chosen):
        inputs = _matching(rf"^({folder}/|bindings/onnxruntime/|rustfmt\.toml$)", everything)
        manifest = f"--manifest-path={folder}/Cargo.toml"
        reformat = ["cargo", "fmt", manifest]
        version = _rust_component_version("clippy", "clippy")
        yield Job("rustfmt", [*reformat, "--check"], inputs, version, fix=reformat)
        # With DOCS_RS, tenon-sys compiles nothing.
        clippy = ["env", "DOCS_RS=1", "cargo", "clippy", "--quiet", "--locked", "--all-features"]
        clippy += [manifest, f"--target-dir={CACHE}/clients", "--", "--deny=warnings"]
        yield Job("clippy", clippy, inputs, version)


def cargo_plan(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    related = (
        r"^(core/|capi/|third_party/|tools/(cargo.plan|cc/)|bindings/rust/tenon-sys/build/plan)"
    )
    if _matching(related, chosen):
        inputs = _matching(related, everything)
        yield Job("cargo-plan", ["tools/cargo-plan", "--check"], inputs, fix=["tools/cargo-plan"])


def bindings(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    related = r"^(capi/include/|bindings/rust/(tenon-sys|generate-bindings)/|tools/bindings$)"
    if _matching(related, chosen):
        inputs = [*_matching(related, everything), "Cargo.lock"]
        yield Job("bindings", ["tools/bindings", "--check"], inputs, fix=["tools/bindings"])
