"""Times .tflite models against LiteRT with its XNNPACK delegate."""

import argparse
import contextlib
import importlib.metadata
import re
from collections.abc import Sequence

from tenon import Array
from tests.bench import speed, steps
from tests.bench.answers import Reference
from tests.bench.contest import Bench
from tests.bench.engines import LITERT, PEERS
from tests.bench.report import hardware, positive
from tests.tflite.published import MEDIAPIPE, OTHERS, QUANTISED, Published

TARGET, MEAN_TARGET = 1.0, 1.2
MODELS = MEDIAPIPE | OTHERS | QUANTISED


class LiteRTsAnswer(Reference):
    def __init__(self, model: Published) -> None:
        self.path, self.inputs = model.path(), model.feeds()[0]
        self._model, peer = model, model.reference(self.path)
        peer.run(self.inputs)  # An engine's second answer is checked, and variables matter.
        self._expected = peer.run(self.inputs)

    def _fault_in_values(self, outputs: Sequence[Array], *, peer: bool) -> str:
        try:
            self._model.assert_agrees(outputs, self._expected, self.inputs)
        except AssertionError as error:
            return str(error)
        return ""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="//tests/bench:tflite", description=__doc__)
    add = parser.add_argument
    add("--filter", default="", help="a regular expression for the models' names")
    add("--threads", type=positive, nargs="+", default=[1, 2])
    add("--rounds", type=positive, default=3, help="turns that each engine gets")
    add("--profile", type=int, metavar="STEPS", help="only print where Tenon's time goes")
    arguments = parser.parse_args()
    arguments.models = [name for name in MODELS if re.search(arguments.filter, name)]
    if not arguments.models:
        parser.error(f"--filter matches none of {', '.join(MODELS)}")
    return arguments


def main() -> None:
    arguments = parse()
    if arguments.profile is not None:
        for name in arguments.models:
            model = MODELS[name]
            for threads in arguments.threads:
                steps.report(name, model.path(), model.feeds()[0], threads, arguments.profile)
        return
    print(f"{hardware()}. Against LiteRT {importlib.metadata.version(PEERS[LITERT])}.")
    with contextlib.closing(Bench([LITERT], arguments.threads, arguments.rounds)) as bench:
        answers = ((name, LiteRTsAnswer(MODELS[name])) for name in arguments.models)
        speed.compare_all(bench, answers, TARGET, MEAN_TARGET)
    bench.report_faults()


if __name__ == "__main__":
    main()
