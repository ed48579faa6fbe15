#!/usr/bin/env bash
# Each CPU must take the best microkernel of codes that it has, and all that it has must be right.
set -euo pipefail
property_test=$1
kernels_test=$2

while read -r cpu instructions; do
  echo "== $cpu"
  emulator=(qemu-aarch64 -cpu "$cpu" -L /usr/aarch64-linux-gnu)
  "${emulator[@]}" "$property_test" "$instructions" --gtest_brief=1 \
    --gtest_filter='InstructionSet.*:*Integer*:*QLinearConv:*QLinearMatMul:*QGemm'
  "${emulator[@]}" "$kernels_test" --gtest_brief=1 --gtest_filter='*Codes*:IntegerProductTest.*'
done <<END
cortex-a72 neon
neoverse-n1 neon_dotprod
max neon_i8mm
END
