#!/usr/bin/env bash
# Lays the files out as an installation prefix, and packs that. The same files give the same bytes.
# Usage: pack.sh PLATFORM SYSTEM_LIBRARIES OUT FILE...
# SYSTEM_LIBRARIES are the flags that a program links the static library with.
set -euo pipefail
platform=$1 libraries=$2 out=$3
shift 3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for file in "$@"; do
  case $file in
    *.h) folder=include/tenon ;;
    *.a | *.so | *.dylib) folder=lib ;;
    */libonnxruntime.so.1) folder=onnxruntime ;;
    *.dll) folder=bin ;;
    *.pc) folder=lib/pkgconfig ;;
    *.cmake) folder=lib/cmake/tenon ;;
    */tenon_*/LICENSE*) folder=share/doc/tenon/third-party/$(basename "$(dirname "$file")" | cut -d_ -f2) ;;
    *) folder=share/doc/tenon ;;
  esac
  install -D --mode=644 --target-directory="$scratch/$folder" "$file"
done
[[ ! -d $scratch/onnxruntime ]] || ln --symbolic libonnxruntime.so.1 "$scratch/onnxruntime/libonnxruntime.so"

version=$(awk '/^#define TENON_VERSION_(MAJOR|MINOR|PATCH)/ { print $3 }' \
  "$scratch/include/tenon/version.h" | paste -sd.)
sed -i "s/@VERSION@/$version/; s/@SYSTEM_LIBRARIES@/$libraries/" \
  "$scratch"/lib/{pkgconfig/*,cmake/tenon/*}
tar --create --directory "$scratch" --transform "s/^\./tenon-$version-$platform/" \
  --sort=name --mtime=2000-01-01Z --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX . |
  gzip --no-name >"$out"
