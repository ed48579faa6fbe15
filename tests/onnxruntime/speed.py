"""Times each client on Tenon's library and on ONNX Runtime's, in turns, and prints Markdown."""

import statistics
import tempfile
from pathlib import Path

from tests.onnxruntime.programs import CLIENTS, Programs

ROUNDS, SECONDS = 3, 0.7


def _cells(user: Programs, client: str, threads: int) -> str:
    times: dict[bool, list[float]] = {True: [], False: []}
    for side in [True, False] * ROUNDS:
        times[side].append(user.use(client, ours=side, threads=threads, seconds=SECONDS)["seconds"])
    ours, theirs = (statistics.median(each) * 1e3 for each in times.values())
    return f"{ours:.1f} / {theirs:.1f} | {theirs / ours:.2f}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        user = Programs(Path(folder))
        print("| Client | 1 thread, ms | Speed-up | 2 threads, ms | Speed-up |")
        print("| --- | ---: | ---: | ---: | ---: |")
        for client in CLIENTS:
            print(f"| {client} | {_cells(user, client, 1)} | {_cells(user, client, 2)} |")
        own, through = map(float, user.run(user.built("linked") / "overhead", user.model).split())
        print(f"\nA call takes {through:.2f} microseconds, and {own:.2f} through Tenon's own API.")


if __name__ == "__main__":
    main()
