"""The example that reads text against RapidOCR, on the same two models and the same pages.

Each side has a process for each turn, on as many cores as threads. A time is that from a page's
pixels to its lines. RapidOCR's third model, which finds lines that are upside down, is turned off.
"""

import json
import os
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from PIL import Image

from tests.bench.report import hardware, print_table
from tests.models import ocr, programs, samples

PYTHON = str(Path(__file__).resolve().parents[2] / "tools/python")
RUNS = 4
TURNS = 2
PEER = """
import json, sys, time
import cv2
from rapidocr import RapidOCR
threads, detector, recogniser, *pages = sys.argv[1:]
engine = RapidOCR(params={
    "Global.use_cls": False, "Det.model_path": detector, "Rec.model_path": recogniser,
    "EngineConfig.onnxruntime.intra_op_num_threads": int(threads)})
times = []
for page in map(cv2.imread, pages):
    start = time.perf_counter()
    lines = engine(page).txts
    times.append(1e3 * (time.perf_counter() - start))
print(json.dumps([times, lines]))
"""


def pages(folder: Path) -> dict[str, Path]:
    page = samples.photograph("page.png")
    sheet = Image.new("RGB", (1920, 1080), "white")
    for left, top in ((60, 60), (1000, 60), (60, 580), (1000, 580)):
        sheet.paste(page.resize((845, 420), Image.Resampling.BICUBIC), (left, top))
    paths = {"384x191": folder / "page.png", "1920x1080, four of those": folder / "sheet.png"}
    for image, path in zip((page, sheet), paths.values(), strict=True):
        image.save(path)
    return paths


def turn(command: list[str], threads: int, page: Path) -> subprocess.CompletedProcess[str]:
    pin = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:threads])
    files = [ocr.detector(), ocr.recogniser(), *[page] * RUNS]
    return subprocess.run(
        [*command, *files], capture_output=True, text=True, check=True, preexec_fn=pin
    )


def compare(name: str, page: Path, threads: int) -> dict[str, str]:
    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(TURNS):
        result = turn([programs.program("read-text")], threads, page)
        ours += map(float, re.findall(r"([\d.]+) ms", result.stderr)[1:])
        peer = [PYTHON, "--environment", "rapidocr", "-c", PEER, str(threads)]
        times, lines = json.loads(turn(peer, threads, page).stdout)
        theirs += times[1:]
    read = result.stdout.splitlines()
    return {
        "Page": name,
        "Threads": str(threads),
        "Tenon, ms": f"{median(ours):.0f}",
        "RapidOCR, ms": f"{median(theirs):.0f}",
        "Speed-up": f"{median(theirs) / median(ours):.2f}",
        "Its lines read alike": f"{sum(line.strip() in read for line in lines)} of {len(lines)}",
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = pages(Path(scratch)).items()
        rows = [compare(name, page, threads) for name, page in found for threads in (1, 2)]
    print(f"{hardware()}:\n")
    print_table(rows)
