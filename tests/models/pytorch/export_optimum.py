"""Exports a language model with its key-value cache, as optimum-cli does. Runs under python.sh.

Usage: export_optimum.py SNAPSHOT_FOLDER OPSET DTYPE OUTPUT_FILE, where DTYPE is fp32, fp16 or bf16.
"""

import sys
from pathlib import Path

from optimum.exporters.onnx import main_export


def main(snapshot: str, opset: str, dtype: str, path: str) -> None:
    folder = Path(path).parent / "export"
    main_export(
        snapshot,
        folder,
        task="text-generation-with-past",
        library_name="transformers",
        opset=int(opset),
        dtype=dtype,
        do_validation=False,
    )
    (folder / "model.onnx").rename(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
