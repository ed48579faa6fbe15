"""Puts the shared library and its licences into the wheel."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _compile(root: Path, library: Path) -> Path:
    """Through tenon-sys, which needs only a C++ compiler. Gives the folder of licences."""
    if not shutil.which("cargo"):
        raise RuntimeError("Building Tenon needs Cargo, or TENON_LIB_DIR from a release archive.")
    command = ["cargo", "check", "--locked", "--package=tenon-sys"]
    command += ["--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=root).splitlines())
    (built,) = (
        Path(message["out_dir"])
        for message in messages
        if message["reason"] == "build-script-executed" and "tenon-sys" in message["package_id"]
    )
    roots = [f"-Wl,-u,{name}" for name in (root / "capi/exports.txt").read_text().split()]
    link = [*shlex.split(os.environ.get("CXX", "c++")), "-shared", "-s", "-Wl,--gc-sections"]
    link += [*roots, str(built / "lib/libtenon.a"), "-pthread", "-o", str(library)]
    subprocess.run(link, check=True)
    return built / "licences"


class LibraryHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Tenon has no editable install. tools/python runs the checkout's.")
        if prebuilt := os.environ.get("TENON_LIB_DIR"):
            library = Path(prebuilt, "libtenon.so")
            licences = Path(prebuilt).parent / "share/doc/tenon/third-party"
        else:
            self._scratch = tempfile.TemporaryDirectory()
            library = Path(self._scratch.name, "libtenon.so")
            licences = _compile(Path(self.root), library)
        build_data["force_include"][str(library)] = "tenon/libtenon.so"
        build_data["force_include"][str(licences)] = "tenon/third-party"
        # ctypes ties it to no version of Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
