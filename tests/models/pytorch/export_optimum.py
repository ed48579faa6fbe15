"""Exports a decoder with its key-value cache, as optimum-cli does. Runs under python.sh.

Usage: export_optimum.py SNAPSHOT_FOLDER TASK OPSET DTYPE OUTPUT_FOLDER, where DTYPE is fp32, fp16
or bf16.
"""

import sys

from optimum.exporters.onnx import main_export


def main(snapshot: str, task: str, opset: str, dtype: str, folder: str) -> None:
    main_export(
        snapshot,
        folder,
        task=f"{task}-with-past",
        library_name="transformers",
        opset=int(opset),
        dtype=dtype,
        do_validation=False,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
