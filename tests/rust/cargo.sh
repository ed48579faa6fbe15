#!/usr/bin/env bash
# tools/cargo for a Bazel test, which must be `local` and have //tests/rust:cargo in its data. It
# links the archive among the test's runfiles, so Bazel never calls itself.
#
#   tenon=$(tests/rust/cargo.sh program tenon)   # or similarity
set -euo pipefail

runfiles="$TEST_SRCDIR/$TEST_WORKSPACE"
export TENON_LIB_DIR="$runfiles/capi"
runtime="$TEST_SRCDIR/tenon_clang/runtime"
if [[ -e $runtime/asan.a ]]; then
  # With the sanitizer's runtime inside the archive, Cargo needs no other flags and no new build.
  TENON_LIB_DIR=$(mktemp -d -p "$TEST_TMPDIR")
  ld -r --whole-archive "$runtime"/*.a "$runfiles/capi/libtenon.a" -o "$TENON_LIB_DIR/all.o"
  ar rcsD "$TENON_LIB_DIR/libtenon.a" "$TENON_LIB_DIR/all.o"
fi
exec "$runfiles/tools/cargo" "$@"
