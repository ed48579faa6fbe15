#!/usr/bin/env bash
# Runs onnxruntime-genai's model builder, on the PyTorch of python.sh.
set -euo pipefail

folder=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
requirements="$folder/../../../tools/requirements/genai_builder.txt"
prefix=$("$folder/python.sh" -c 'import sys; print(sys.prefix)')
overlay="$prefix-genai-$(sha256sum <"$requirements" | cut -c1-12)"

(
  flock 9
  [[ ! -e $overlay/installed ]] || exit 0
  "$prefix/bin/python" -I -m pip install --quiet --no-deps --only-binary :all: --upgrade \
    --target "$overlay" --requirement "$requirements" >&2
  touch "$overlay/installed"
) 9>"$overlay.lock"
# The wheel's own library would otherwise load the system's older libstdc++ first.
HF_HUB_OFFLINE=1 ORT_DISABLE_TELEMETRY=1 LD_LIBRARY_PATH="$prefix/lib" PYTHONPATH="$overlay" \
  exec "$prefix/bin/python" -P -m onnxruntime_genai.models.builder "$@"
