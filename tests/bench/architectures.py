"""Times architectures of many kinds against the faster of ONNX Runtime and OpenVINO.

The first run installs PyTorch and exports them.
"""

import argparse
import contextlib
import re

from tests.bench import speed, steps
from tests.bench.answers import Detections, Reference, Speech
from tests.bench.contest import Bench, introduce
from tests.bench.engines import GENERAL_PEERS
from tests.bench.report import positive
from tests.models.architectures import ARCHITECTURES, Output

TARGET, MEAN_TARGET = 1.0, 1.25
REFERENCES = {Output.TENSORS: Reference, Output.DETECTIONS: Detections, Output.SPEECH: Speech}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="//tests/bench:architectures", description=__doc__)
    add = parser.add_argument
    add("--filter", default="", help="a regular expression for the models' names")
    add("--held-out", action="store_true", help="take those that are held out, and no others")
    add("--threads", type=positive, nargs="+", default=[1, 2])
    add("--rounds", type=positive, default=3, help="turns that each engine gets")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--export", action="store_true", help="only make the files, and print their paths")
    instead(
        "--profile",
        type=int,
        nargs="?",
        const=10,
        metavar="STEPS",
        help="only print Tenon's time by algorithm, and so many of its slowest steps",
    )
    arguments = parser.parse_args()
    known = [name for name, each in ARCHITECTURES.items() if each.held_out == arguments.held_out]
    arguments.models = [name for name in known if re.search(arguments.filter, name)]
    if not arguments.models:
        parser.error(f"--filter matches none of {', '.join(known)}")
    return arguments


def reference(name: str) -> Reference:
    model = ARCHITECTURES[name]
    twin = model.float_twin() if model.float_twin else None
    return REFERENCES[model.output](model.path(), model.inputs(), twin)


def main() -> None:
    arguments = parse()
    if arguments.export:
        for name in arguments.models:
            print(name, ARCHITECTURES[name].path(), flush=True)
    elif arguments.profile is not None:
        for name in arguments.models:
            model = ARCHITECTURES[name]
            for threads in arguments.threads:
                steps.report(name, model.path(), model.inputs(), threads, arguments.profile)
    else:
        introduce(GENERAL_PEERS)
        with contextlib.closing(Bench(GENERAL_PEERS, arguments.threads, arguments.rounds)) as bench:
            references = ((name, reference(name)) for name in arguments.models)
            speed.compare_all(bench, references, TARGET, MEAN_TARGET)
        bench.report_faults()


if __name__ == "__main__":
    main()
