#!/usr/bin/env bash
# Builds libonnxruntime.so.1, for Linux with glibc. Cargo cannot give a library symbol versions.
# Usage: link.sh RUST_TARGET COMPILER OUT [LIBRARY...]
set -euo pipefail
target=$1 compiler=$2 out=$3
shift 3

archive=$(cargo rustc --locked --release --manifest-path "$(dirname "${BASH_SOURCE[0]}")/Cargo.toml" \
  --target "$target" --crate-type staticlib --message-format=json-render-diagnostics |
  sed -n 's/.*"\([^"]*libtenon_onnxruntime\.a\)".*/\1/p')

# A program asks for the release that it was linked with. The loader insists that the library names
# it, and then takes a symbol that has no version.
versions=$(mktemp)
trap 'rm "$versions"' EXIT
{
  echo 'TENON { local: [!O]*; };'
  printf 'VERS_%s {};\n' 1.{1..32}.{0..9}
} >"$versions"

"$compiler" -shared -s -Wl,--no-undefined,--gc-sections,-soname,libonnxruntime.so.1 \
  -Wl,-u,OrtGetApiBase,-u,OrtSessionOptionsAppendExecutionProvider_CPU "-Wl,--version-script=$versions" \
  "$archive" "$@" -lm -ldl -pthread -o "$out"
