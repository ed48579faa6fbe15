"""Groups sources into translation units, so that the headers they share are parsed once.

Files may share a unit only if none can see a name that is private to another. A clash would mostly
fail to compile, but it could also change which overload is called. The names are read from the
layout of the text: in all of these sources, only what is at namespace scope starts a line.
"""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

# Larger units save little more, and leave cores idle.
MOST_FILES = 24
MOST_VECTOR_FILES = 6

COMMENT_OR_STRING = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S
)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)
# A member that follows a dot, an arrow or a scope is not looked up in the file's namespace.
MENTION = re.compile(r"(?<![\w.])(?<!->)(?<!\w::)[A-Za-z_]\w*")
STATEMENT = re.compile(r"^[A-Za-z_\[][^;{]*[;{]", re.M)
NO_DECLARATION = re.compile(r"\b(namespace|static_assert|using enum)\b")
KEYWORDS = {"bool", "const", "enum", "extern", "int", "operator", "struct", "template", "void"}
DECLARED = re.compile(
    r"\b(?:class|struct|union|enum|concept) (?:class )?(\w+)(?: final)? *(?::[^:]|[{;=])"
    r"|(?<![\w:])(?![A-Z_]{4,}\(|__attribute__|alignas|decltype|requires)(\w+)\s*[(=\[{;]"
)
# It acts only ahead of the first system header, and then on the whole unit.
FEATURE_MACRO = re.compile(r"#\s*define _[A-Z_]+_SOURCE\b")
ENUM = re.compile(r"\benum (class )?(\w*)[^{;()]*\{([^}]*)\}")
PRIVATE_SECTION = re.compile(r"^namespace \{.*?(?:^\} *// namespace$|\Z)", re.M | re.S)


def _code(text: str) -> str:
    return re.sub(r"^\s*#\s*include.*", "", COMMENT_OR_STRING.sub("", text), flags=re.M)


def _enumerators(body: str) -> list[str]:
    return re.findall(r"(?:^|,)\s*(\w+)", body)


def _declared(code: str) -> set[str]:
    names = set(re.findall(r"^\s*#\s*define (\w+)", code, re.M)) - {"HWY_TARGET_INCLUDE"}
    for statement in STATEMENT.findall(re.sub(r"^\s*#(.*\\\n)*.*", "", code, flags=re.M)):
        while (shorter := re.sub(r"<[^<>]*>", "", statement)) != statement:
            statement = shorter
        # Not the parameters of a member that is defined outside its class.
        head = re.sub(r"\w::(~?\w+|operator\W+?)\s*[(=].*", "", statement, flags=re.S)
        if (found := DECLARED.search(head)) and not NO_DECLARATION.search(head):
            names.add(found[1] or found[2])
    for scoped, _, body in ENUM.findall(code):
        names.update([] if scoped else _enumerators(body))
    return names - KEYWORDS


@dataclass(frozen=True)
class Text:
    raw: str
    code: str
    declared: set[str]
    includes: list[str]


@dataclass(frozen=True)
class Source:
    path: str
    # Only files of one kind share a unit.
    kind: str
    mentions: set[str]
    private: set[str]
    # Names that a using-declaration brings in, each with that declaration.
    borrowed: dict[str, str]
    headers: set[str]


@dataclass
class Unit:
    kind: str
    sources: list[Source] = field(default_factory=list)


class Grouper:
    def __init__(self, locate: Callable[[str], Path]) -> None:
        self._locate = locate
        self._text = functools.cache(self._read)

    def _read(self, path: str) -> Text:
        raw = self._locate(path).read_text(errors="replace")
        # A library's own headers. Those of others declare their names in other namespaces.
        root = path.split("/")[0] + "/" if path.startswith("tenon_") else ""
        paths = (root + at + name for name in INCLUDE.findall(raw) for at in ("", "src/"))
        code = _code(raw)
        return Text(raw, code, _declared(code), [p for p in paths if self._locate(p).is_file()])

    def _headers(self, path: str) -> set[str]:
        found, pending = {path}, [path]
        while pending:
            fresh = set(self._text(pending.pop()).includes) - found
            found |= fresh
            pending += fresh
        return found - {path}

    def _borrowed(self, path: str, headers: set[str]) -> dict[str, str]:
        names: dict[str, str] = {}
        usings = re.findall(r"^(using (enum )?[\w:]*?(\w+));", self._text(path).code, re.M)
        for using, is_enum, name in usings:
            enums = (e for each in (path, *headers) for e in ENUM.findall(self._text(each).code))
            members = [m for _, enum, body in enums if enum == name for m in _enumerators(body)]
            names |= dict.fromkeys(members if is_enum else [name], using)
        return names

    def _source(self, path: str) -> Source:
        text, headers = self._text(path), self._headers(path)
        private = text.declared.difference(*(self._text(each).declared for each in headers))
        private |= _declared(_code("\n".join(PRIVATE_SECTION.findall(text.raw))))
        kind = "Plain"
        if "hwy/foreach_target.h" in text.raw and not path.startswith("tenon_"):
            kind = "WideVectors" if any("wide_targets" in h for h in headers) else "Vectors"
        # The macros of windows.h take names that we use.
        elif "<windows.h>" in text.raw and not path.startswith("tenon_"):
            kind = "Alone"
        if FEATURE_MACRO.search(text.code):
            kind = "Alone"
        mentions = set(MENTION.findall(text.code))
        return Source(path, kind, mentions, private, self._borrowed(path, headers), headers)

    def _leaks(self, earlier: Source, later: Source) -> bool:
        """Whether `later` could mean something else after `earlier`."""
        borrowed = {n for n, using in earlier.borrowed.items() if later.borrowed.get(n) != using}
        if (earlier.private | borrowed) & later.mentions:
            return True
        ours, theirs = earlier.private | borrowed, later.private | later.borrowed.keys()
        return any(ours & self._text(h).declared for h in later.headers - earlier.headers) or any(
            theirs & self._text(h).declared for h in earlier.headers - later.headers
        )

    def _fits(self, source: Source, unit: Unit) -> bool:
        most = {"Plain": MOST_FILES, "Alone": 1}.get(unit.kind, MOST_VECTOR_FILES)
        if unit.kind != source.kind or len(unit.sources) >= most:
            return False
        # Highway reads a unit several times, so there each file also comes after the later ones.
        return not any(
            self._leaks(other, source) or (unit.kind != "Plain" and self._leaks(source, other))
            for other in unit.sources
        )

    def units(self, paths: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """Each unit's kind and files. A file joins the first that takes it."""
        units: list[Unit] = []
        for source in map(self._source, sorted(paths)):
            unit = next((unit for unit in units if self._fits(source, unit)), None)
            if unit is None:
                units.append(unit := Unit(source.kind))
            unit.sources.append(source)
        for unit in units:
            yield unit.kind.replace("Alone", "Plain"), [source.path for source in unit.sources]
