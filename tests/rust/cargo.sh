#!/usr/bin/env bash
# tools/cargo for a Bazel test, which must be `local` and have //tests/rust:cargo in its data. It
# links the archive among the test's runfiles, so Bazel never calls itself.
#
#   tenon=$(tests/rust/cargo.sh program tenon)   # or similarity
set -euo pipefail

runfiles="$TEST_SRCDIR/$TEST_WORKSPACE"
export TENON_LIB_DIR="$runfiles/capi"
exec "$runfiles/tools/cargo" "$@"
