#!/usr/bin/env bash
# Merges objects and archives into one object in which only the exported symbols are global.
# Usage: seal.sh LD NM OBJCOPY AR EXPORT_LIST OUT_OBJECT OUT_ARCHIVE LINKER_INPUT...
set -euo pipefail
ld=$1 nm=$2 objcopy=$3 ar=$4 exports=$5 object=$6 archive=$7
shift 7
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# COMDAT groups and unique symbols would still merge with a program's own copy of Abseil, so the
# first are dissolved and the second weakened. Whatever the exports do not reach is dropped.
mapfile -t roots < <(sed 's/^/--require-defined=/' "$exports")
"$ld" -r --force-group-allocation --gc-sections "${roots[@]}" --start-group "$@" --end-group \
  -o "$scratch/merged.o"
{ "$nm" "$scratch/merged.o" | awk '$2 == "u" { print $3 }' && echo "# end"; } >"$scratch/unique"
"$objcopy" --weaken-symbols="$scratch/unique" "$scratch/merged.o" "$scratch/weak.o"
"$objcopy" --keep-global-symbols="$exports" "$scratch/weak.o" "$object"
"$ar" rcsD "$archive" "$object"
