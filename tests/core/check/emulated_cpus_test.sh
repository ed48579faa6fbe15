#!/usr/bin/env bash
# On each CPU, every backend must take the same instruction set, and run with it.
set -euo pipefail
property_test=$1
unset TENON_MAX_ISA

while read -r cpu isa; do
  echo "== $cpu"
  qemu-x86_64 -cpu "$cpu,check=off" "$property_test" "exactly-$isa" --gtest_brief=1 \
    --gtest_filter='InstructionSet.*:*/Gelu:*/MatMul'
done <<END
Haswell,-aes,-pclmulqdq avx2
Dhyana avx2
Haswell,-fma sse2
Haswell,-f16c sse2
Haswell,-xsave sse2
SandyBridge sse2
qemu64 sse2
END
