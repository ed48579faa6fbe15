"""clang-tidy on each C and C++ source, and through them on the project's headers."""

import ast
import functools
import os
import re
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.linting.job import CACHE, ROOT, Job, digest, output_of

# The program itself: its launcher in bin/ would start Python for each file.
CLANG_TIDY = f"{sysconfig.get_path('platlib')}/clang_tidy/data/bin/clang-tidy"

PINS = "third_party/dependencies.bzl"
PROJECT_INCLUDES = [".", "capi/include", "third_party/cpuinfo"]
EXTERNAL_INCLUDES = [
    "tenon_benchmark/include",
    "tenon_abseil",
    "tenon_googletest/googlemock/include",
    "tenon_googletest/googletest/include",
    "tenon_dlpack/include",
    "tenon_highway",
    "tenon_protozero/include",
    "tenon_pthreadpool/include",
    "tenon_xnnpack/include",
    "tenon_xnnpack/src",
]
WARNINGS = ["-Wall", "-Wextra", "-Wno-missing-field-initializers"]


@functools.cache
def _external_folder() -> Path:
    """Where Bazel keeps the dependencies. Remembered, since asking waits for any running build."""
    link = CACHE / f"external-{digest([str(ROOT)], [PINS])}"
    if not all((link / folder).is_dir() for folder in EXTERNAL_INCLUDES):
        repositories = sorted({folder.split("/")[0] for folder in EXTERNAL_INCLUDES})
        output_of("tools/bazel", "query", " + ".join(f"@{name}//:all" for name in repositories))
        fresh = link.with_suffix(f".{os.getpid()}")
        fresh.symlink_to(Path(output_of("tools/bazel", "info", "output_base")) / "external")
        fresh.replace(link)
    return link


def _precompiled_headers() -> list[str]:
    for statement in ast.parse((ROOT / "tools/cc/BUILD").read_text()).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="COMMON_HEADERS")]):
                return list(ast.literal_eval(statement.value))
    raise LookupError("tools/cc/BUILD has no COMMON_HEADERS")


@functools.cache
def _prelude_flags(for_tests: bool) -> list[str]:
    """clang-tidy cannot write a precompiled header, but it builds and reuses a module."""
    headers = _precompiled_headers() + (["random", "thread", "gmock/gmock.h"] if for_tests else [])
    folder = CACHE / f"prelude-{digest([CLANG_TIDY, str(_external_folder()), *headers])}"
    if not (folder / "map").exists():
        folder.mkdir(exist_ok=True)
        (folder / "prelude.h").write_text("".join(f"#include <{name}>\n" for name in headers))
        (folder / "map").write_text('module prelude { header "prelude.h" export * }\n')
    return [
        "-fmodules",
        "-fno-implicit-module-maps",
        f"-fmodule-map-file={folder}/map",
        f"-fmodules-cache-path={folder}",
        f"-include{folder}/prelude.h",
    ]


@functools.cache
def _direct_includes(path: str) -> list[str]:
    names = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', (ROOT / path).read_text(), re.MULTILINE)
    folders = [os.path.dirname(path), *PROJECT_INCLUDES]
    candidates = (os.path.normpath(Path(folder, name)) for name in names for folder in folders)
    return [candidate for candidate in candidates if (ROOT / candidate).is_file()]


@functools.cache
def _project_files_read_by(source: str) -> frozenset[str]:
    found, pending = {source}, [source]
    while pending:
        fresh = set(_direct_includes(pending.pop())) - found
        found |= fresh
        pending += fresh
    return frozenset(found)


def _command(source: str) -> list[str]:
    flags = [*WARNINGS, *(f"-I{folder}" for folder in PROJECT_INCLUDES)]
    if source.endswith(".c"):
        c_names = "--checks=-readability-identifier-naming"
        return [CLANG_TIDY, "--quiet", c_names, source, "--", "-std=c99", "-pedantic", *flags]
    flags += [f"-isystem{_external_folder() / folder}" for folder in EXTERNAL_INCLUDES]
    # Each of Highway's targets would parse a kernel once more.
    flags += ["-DHWY_COMPILE_ONLY_STATIC", *_prelude_flags(source.startswith("tests/"))]
    return [CLANG_TIDY, "--quiet", source, "--", "-std=c++20", *flags]


def jobs(chosen: Sequence[str], everything: Sequence[str]) -> Iterator[Job]:
    sources = [path for path in chosen if path.endswith((".c", ".cc"))]
    for header in (path for path in chosen if path.endswith(".h")):
        if not any(header in _project_files_read_by(source) for source in sources):
            readers = [
                path
                for path in everything
                if path.endswith(".cc") and header in _project_files_read_by(path)
            ]
            readers.sort(key=lambda path: -len(os.path.commonpath([path, header])))
            sources += readers[:1]
    for source in sources:
        yield Job("clang-tidy", _command(source), [*_project_files_read_by(source), ".clang-tidy"])
