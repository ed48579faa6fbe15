"""A user of the release archive for another system, with that system's compiler and emulator."""

import shlex
from pathlib import Path

from tests.models import samples
from tests.packages.outside import CHECKOUT, Outside

TARGETS = {
    "glibc": "x86_64-unknown-linux-gnu",
    "glibc_arm": "aarch64-unknown-linux-gnu",
    "macos": "aarch64-apple-darwin",
    "musl": "x86_64-unknown-linux-musl",
    "wasm": "wasm32-unknown-emscripten",
    "windows": "x86_64-pc-windows-gnu",
}
SUFFIXES = {"wasm": ".js", "windows": ".exe"}
# As docs/platforms.md has them. Wine finds no runtime DLL beside a static program.
LINK_FLAGS = {
    "musl": ["-static"],
    "wasm": ["-sNODERAWFS", "-sALLOW_MEMORY_GROWTH", "-sSTACK_SIZE=1MB"],
    "windows": ["-static"],
}


class Cross(Outside):
    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder)
        self.name, self.target = name, TARGETS[name]
        self.environment["CARGO_TARGET_DIR"] = str(self.cache() / "cross")
        archive = self.run(CHECKOUT / "tools/release", self.target).strip()
        self.run("tar", "xf", archive)
        (self.prefix,) = folder.glob("tenon-*")
        listed = self.run(CHECKOUT / "tools/cross", self.target, "env", "--null").split("\0")
        self.environment = dict(entry.split("=", 1) for entry in filter(None, listed))
        self.environment |= {
            "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig"),
            "TEST_TMPDIR": str(folder),
        }

    def emulated(self, program: Path) -> list[str]:
        return [*self.environment["TENON_EMULATOR"].split(), str(program)]

    def link(self, compiler: str, *arguments: str | Path, static: bool = True) -> Path:
        """The first argument is a source, which names the program."""
        program = self.folder / (Path(arguments[0]).stem + SUFFIXES.get(self.name, ""))
        flags = self.environment["TENON_FLAGS"].split() + LINK_FLAGS.get(self.name, []) * static
        self.run(self.environment[compiler], f"-I{CHECKOUT}", *arguments, *flags, "-o", program)
        return program

    def build(self, *sources: str, static: bool = True) -> Path:
        """A C program of the checkout's, as pkg-config says to build it."""
        package = "tenon-static" if static else "tenon"
        flags = shlex.split(self.run("pkg-config", "--cflags", "--libs", package))
        flags += ["-O1", "-lm"] + ["-pthread"] * (self.name != "wasm")
        flags += ["-DTENON_SHARED"] * (not static)
        paths = (CHECKOUT / source for source in sources)
        return self.link("TENON_CC", *paths, *flags, static=static)

    def photograph(self) -> Path:
        path = self.folder / "photograph.ppm"
        samples.photograph("chelsea.png").save(path)
        return path
