"""All the small cases. As a program, it writes them to a folder as the fuzzer's seeds."""

import sys
from pathlib import Path

from tests.tflite.cases import elementwise, layers, movement, stateful, storage, tasks

CASES = [
    case
    for family in (elementwise, layers, movement, stateful, storage, tasks)
    for case in family.cases()
]

if __name__ == "__main__":
    for index, case in enumerate(CASES):
        (Path(sys.argv[1]) / str(index)).write_bytes(bytes(case.file))
