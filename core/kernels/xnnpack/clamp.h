// Of what a fused operator may do to its result, this backend can only clamp.
#ifndef TENON_CORE_KERNELS_XNNPACK_CLAMP_H_
#define TENON_CORE_KERNELS_XNNPACK_CLAMP_H_

#include "core/kernels/algorithm.h"
#include "core/kernels/fitting.h"
#include "core/ops/nn/conv.h"

namespace tenon::xnnpack {

inline double Clamped(const Activation& activation, double value) {
  if (value < activation.min) value = activation.min;
  return value > activation.max ? activation.max : value;
}

inline bool HasResidualOrGate(const Constants& constants) {
  const auto is_given = [&](size_t input) {
    return constants.IsVariable(input) ||
           (input < constants.inputs.size() && constants.inputs[input].present());
  };
  return is_given(kResidualInput) || is_given(kGateInput);
}

inline bool IsF32AndAtMostClamped(const Problem& problem) {
  return IsF32(problem) && !ResidualOf(problem.inputs).present() &&
         !GateOf(problem.inputs).present() && Activation::Of(*problem.op).IsClamp();
}

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_CLAMP_H_
