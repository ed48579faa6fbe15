#!/usr/bin/env bash
# Runs the C examples and checks what they print.
set -euxo pipefail

run() { ${TENON_EMULATOR:-} "$@"; }

run tests/capi/write_model
[[ $(run capi/examples/run_model "$TEST_TMPDIR/model.onnx") == "y: f32 1 3" ]]
[[ $(run capi/examples/run_model absent.onnx 2>&1 || echo " ($?)") == *"'absent.onnx'"*"(1)" ]]
[[ $(TENON_MAX_ISA=avx3 run capi/examples/convolve 2>&1 || true) == *"TENON_MAX_ISA must be"* ]]
[[ $(run capi/examples/convolve) =~ ^"the middle row is 27 45 33, by "(xnnpack|simd)\. ]]
[[ $(run capi/examples/build_graph) == "y = 11 0" ]]
[[ $(run capi/examples/preprocess_frame) == "the spot is at 280, 240 of the input and 560, 400 of the undistorted frame
the padding is 0.447, by simd.preprocess" ]]
