// What the packers of f32 convolutions share.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_CONV_WEIGHTS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_CONV_WEIGHTS_H_

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/unfolder.h"

namespace tenon::simd {

// Whether the weights and bias are constant, f32 and sound enough to pack.
inline bool HasConstantFilters(const Constants& constants) {
  const View& w = constants.inputs[1];
  const View& bias = constants.inputs[2];
  const int64_t groups = constants.op.Int("group");
  return w.dtype == DType::kF32 && w.rank() >= 3 && w.rank() <= 2 + Unfolder::kMaxAxes &&
         !w.empty() && groups >= 1 && w.shape[0] % groups == 0 && !constants.IsVariable(2) &&
         (!bias.present() || (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[0]}));
}

inline bool AllAre(std::span<const int64_t> values, int64_t wanted) {
  return std::ranges::count(values, wanted) == std::ssize(values);
}

inline bool HasGate(const Constants& constants) {
  return constants.IsVariable(kGateInput) || GateOf(constants.inputs).present();
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_CONV_WEIGHTS_H_
