"""Lints the project, or some of its files. What passed and has not changed is not run again."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.linting import clang_tidy, linters
from tools.linting.job import CACHE, ROOT, Job, SetupError

LINTERS = {
    "clang-format": linters.clang_format,
    "buildifier": linters.buildifier,
    "shellcheck": linters.shellcheck,
    "ruff": linters.ruff,
    "mypy": linters.mypy,
    "rust": linters.rust,
    "clients": linters.clients,
    "bindings": linters.bindings,
    "cargo-plan": linters.cargo_plan,
    "clang-tidy": clang_tidy.jobs,
}


def project_files() -> Iterator[str]:
    """Links are left out: they lead to Bazel's output, or to files that are found anyway."""
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [
            name
            for name in subfolders
            if name == ".ci" or not (name.startswith(".") or name in ("target", "__pycache__"))
        ]
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink():
                yield str(path.relative_to(ROOT))


def run(jobs: list[Job]) -> bool:
    total = Counter(job.linter for job in jobs)
    cached: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = zip(jobs, pool.map(Job.run, jobs), strict=True)
        for done, (job, outcome) in enumerate(outcomes, start=1):
            cached[job.linter] += outcome.cached
            failed[job.linter] += not outcome.passed
            if not outcome.passed:
                print(f"--- {job.linter}\n{outcome.output}", flush=True)
            if done % 50 == 0 and not outcome.cached:
                print(f"{done} of {len(jobs)} checks done", file=sys.stderr)
    for linter, count in total.items():
        verdict = f"FAILED {failed[linter]} of {count}" if failed[linter] else "ok"
        print(f"{linter:13} {verdict} ({cached[linter]} of {count} cached)")
    return failed.total() == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/lint", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="files or folders; by default, all")
    parser.add_argument("--fix", action="store_true", help="first reformat and make safe repairs")
    parser.add_argument("--only", action="append", choices=LINTERS, help="may be repeated")
    arguments = parser.parse_args()

    everything = sorted(project_files())
    chosen: set[str] = set()
    for given in arguments.files or [ROOT]:
        resolved = given.resolve()
        found = {path for path in everything if (ROOT / path).is_relative_to(resolved)}
        if not found:
            parser.error(f"{given} names no file of the project")
        chosen |= found

    CACHE.mkdir(parents=True, exist_ok=True)
    jobs: list[Job] = []
    complete = True
    for name in arguments.only or LINTERS:
        try:
            jobs += LINTERS[name](sorted(chosen), everything)
        except SetupError as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            complete = False
    if arguments.fix:
        for job in jobs:
            job.repair()
    return 0 if run(jobs) and complete else 1


if __name__ == "__main__":
    sys.exit(main())
