"""Times the WebAssembly build against onnxruntime-web under node, on one thread.

The first run installs Emscripten and builds the library.
"""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import median

from tests.bench.report import hardware, judged, positive, print_section
from tests.models.zoo import MODELS
from tests.platforms.cross import Cross

PEER = "onnxruntime-web@1.31.1"
RUNS = 10
# Takes a model's path and a number of runs, and prints as the example does.
PEER_SCRIPT = """
const ort = require("onnxruntime-web");
ort.env.wasm.numThreads = 1;
(async () => {
  const session = await ort.InferenceSession.create(require("fs").readFileSync(process.argv[1]));
  const pixels = Float32Array.from({length: 3 * 224 * 224}, Math.random);
  const feeds = {[session.inputNames[0]]: new ort.Tensor("float32", pixels, [1, 3, 224, 224])};
  await session.run(feeds);
  for (let i = 0; i < process.argv[2]; ++i) {
    const start = performance.now();
    await session.run(feeds);
    console.log(`${performance.now() - start} ms`);
  }
})();
"""


def _row(user: Cross, example: Path, name: str, rounds: int) -> dict[str, str]:
    model = str(MODELS[name].path())
    node = user.environment["TENON_EMULATOR"]
    commands = ((str(example), model, str(user.photograph())), ("--eval", PEER_SCRIPT, model))
    times: list[list[float]] = [[], []]
    for _ in range(rounds):
        for command, taken in zip(commands, times, strict=True):
            taken += map(float, re.findall(r"(\S+) ms", user.run(node, *command, str(RUNS))))
    ours, theirs = map(median, times)
    return {
        "Model": name,
        "Tenon, ms": f"{ours:.1f}",
        "onnxruntime-web, ms": f"{theirs:.1f}",
        "Speed-up": judged(theirs / ours, least=1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="//tests/bench:web", description=__doc__)
    parser.add_argument("--rounds", type=positive, default=3, help="turns that each engine gets")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        user = Cross(Path(folder), "wasm")
        example = user.build("capi/examples/classify.c")
        user.run("npm", "install", "--ignore-scripts", "--prefix=.", PEER)
        names = ("resnet18", "resnet50", "mobilenet_v2", "efficientnet_b0")
        rows = [_row(user, example, name, rounds) for name in names]
    print_section("WebAssembly", f"{hardware()}. The peer is {PEER}.", rows)


if __name__ == "__main__":
    main()
