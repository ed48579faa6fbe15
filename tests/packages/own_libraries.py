"""Links own_libraries.cc, a program with its own Abseil and XNNPACK, beside Tenon's."""

import re
from pathlib import Path

import onnx
import onnx.parser

from tests.packages.outside import Outside


def own_archives() -> list[Path]:
    listing = Path("tests/packages/own_archives.txt").read_text()
    return [Path(path).absolute() for path in listing.split()]


def assert_both_copies_work(user: Outside, *tenon_flags: str | Path) -> None:
    # This build of XNNPACK lacks the kernels of operators that nothing calls.
    own = ("-Wl,--start-group", *map(str, own_archives()), "-Wl,--end-group")
    user.run("cc", "-Wl,--gc-sections", *own, *tenon_flags, "-o", "own")
    graph = "softmax (float[1, 3] x) => (y) { y = Softmax(x) }"
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> {graph}')
    onnx.save(model, user.folder / "softmax.onnx")
    assert user.run("./own", "softmax.onnx").splitlines() == [
        "XNNPACK: 0.09003 0.24473 0.66524, own allocator",
        "xnnpack.softmax: 0.09003 0.24473 0.66524, other allocator",
    ]
    assert re.search("UNKNOWN: Tenon: .*lost.onnx", user.attempt("./own", "lost.onnx").stdout)
