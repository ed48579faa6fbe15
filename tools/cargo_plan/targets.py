"""What Bazel compiles for the library, on each kind of CPU."""

import json
import shlex
import subprocess
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = "//capi:implementation"
# "other" takes the default of each select.
CPUS = ("x86_64", "aarch64", "other")
GCC = "@tenon_xnnpack//:gcc"

Rule = dict[str, Any]


def _bazel(*arguments: str) -> str:
    done = subprocess.run([ROOT / "tools/bazel", *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def _query(expression: str) -> dict[str, Rule]:
    flags = ("--noimplicit_deps", "--noproto:flatten_selects", "--output=streamed_jsonproto")
    targets = map(json.loads, _bazel("query", expression, *flags).splitlines())
    rules = (target["rule"] for target in targets if "rule" in target)
    return {
        rule["name"]: {each["name"]: each for each in rule["attribute"]}
        | {"class": rule["ruleClass"]}
        for rule in rules
    }


def _values(rule: Rule, attribute: str, conditions: Collection[str]) -> list[str]:
    value = rule.get(attribute, {})
    values = list(value.get("stringListValue", []))
    for select in value.get("selectorList", {}).get("elements", []):
        entries = {each["label"]: each.get("stringListValue", []) for each in select["entries"]}
        values += entries[next((c for c in conditions if c in entries), "//conditions:default")]
    return values


def _path(label: str) -> str:
    """From the root, or from the folder of third-party libraries if it starts with "tenon_"."""
    return "/".join(filter(None, label.lstrip("@").replace(":", "/").split("/")))


def _without_prelude(flags: list[str]) -> list[str]:
    """Units share their headers, and need no precompiled one."""
    return flags[:-2] if flags and flags[-1].endswith("_prelude.h") else flags


@dataclass(frozen=True)
class Library:
    sources: list[str]
    headers: list[str]
    includes: list[str]
    defines: list[str]
    flags: tuple[str, ...]
    gcc_flags: tuple[str, ...]


@dataclass(frozen=True)
class Pin:
    name: str
    # As third_party/fetch.sh takes them.
    arguments: list[str]


class Targets:
    def __init__(self) -> None:
        self._rules = _query(f"deps({LIBRARY})")
        self._external = Path(_bazel("info", "output_base").strip(), "external")

    def locate(self, path: str) -> Path:
        return (self._external if path.startswith("tenon_") else ROOT) / path

    def pins(self) -> Iterator[Pin]:
        names = {name[1:].split("//")[0] for name in self._rules if name.startswith("@tenon_")}
        rules = _query(" + ".join(f"//external:{name}" for name in names))
        for label, rule in sorted(rules.items()):
            fields = ("archive", "sha256", "strip_components", "github", "commit")
            values = (rule[key].get("stringValue", rule[key].get("intValue", 0)) for key in fields)
            yield Pin(label.split(":")[1], list(map(str, values)))

    def libraries(self, cpu: str) -> Iterator[Library]:
        conditions = [f"@platforms//cpu:{cpu}"]
        found, pending = {LIBRARY}, [LIBRARY]
        while pending:
            rule = self._rules[pending.pop()]
            for attribute in ("deps", "implementation_deps"):
                for label in set(_values(rule, attribute, conditions)) - found:
                    if self._rules[label]["class"] == "cc_library":
                        found.add(label)
                        pending.append(label)
        return (self._library(label, conditions) for label in sorted(found))

    def _library(self, label: str, conditions: list[str]) -> Library:
        def values(*attributes: str, also: tuple[str, ...] = ()) -> list[str]:
            rule = self._rules[label]
            return [each for key in attributes for each in _values(rule, key, [*conditions, *also])]

        package = _path(label.split(":")[0])
        sources = [path for path in map(_path, values("srcs")) if path.endswith((".c", ".cc"))]
        files = map(_path, values("srcs", "hdrs", "textual_hdrs"))
        flags = _without_prelude(values("copts"))
        return Library(
            sources=sources,
            headers=[path for path in files if path not in sources],
            includes=[str(Path(package, folder)) for folder in values("includes")],
            defines=[shlex.split(each)[0] for each in values("defines", "local_defines")],
            flags=tuple(flag for flag in flags if not flag.startswith(("-W", "-w"))),
            gcc_flags=tuple(
                flag for flag in _without_prelude(values("copts", also=(GCC,))) if flag not in flags
            ),
        )
