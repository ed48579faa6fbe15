#!/usr/bin/env bash
# Runs Python with PyTorch, from conda-forge because PyPI's build brings CUDA with it.
set -euo pipefail

# shellcheck source=tools/cache_dir.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../../tools/cache_dir.sh"
packages=(
  python=3.12 pytorch-cpu=2.10.0 torchvision=0.25.0 timm=1.0.27 transformers=4.57.6
  onnx=1.21.0 onnxscript=0.5.6
)
# conda-forge lacks optimum's exporter, which runs what it writes.
wheels=(optimum==2.1.0 optimum-onnx==0.1.0 onnxruntime==1.32.0)
prefix="$TENON_CACHE_DIR/python/pytorch-$(sha256sum <<<"${packages[*]} ${wheels[*]}" | cut -c1-12)"
mkdir -p "$TENON_CACHE_DIR/python"

(
  flock 9
  [[ ! -e $prefix/installed ]] || exit 0
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "error: PyTorch comes from conda-forge. Install micromamba, and run this again." >&2
    exit 1
  fi
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" pip >&2
  "$prefix/bin/python" -I -m pip install --quiet --no-deps --only-binary :all: "${wheels[@]}" >&2
  touch "$prefix/installed"
) 9>"$prefix.lock"
# ONNX Runtime would otherwise report its use over the network.
ORT_DISABLE_TELEMETRY=1 exec "$prefix/bin/python" -I "$@"
