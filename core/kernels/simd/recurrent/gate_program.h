// A recurrent layer's activation as an elementwise program.
#ifndef TENON_CORE_KERNELS_SIMD_RECURRENT_GATE_PROGRAM_H_
#define TENON_CORE_KERNELS_SIMD_RECURRENT_GATE_PROGRAM_H_

#include "core/ops/fused/program_builder.h"
#include "core/ops/nn/recurrent.h"

namespace tenon::simd {

// It first bounds its f32 input by `clip`.
ProgramCode GateProgram(const GateActivation& activation, float clip);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_RECURRENT_GATE_PROGRAM_H_
