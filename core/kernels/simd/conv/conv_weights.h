// What the packers of convolutions share.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_CONV_WEIGHTS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_CONV_WEIGHTS_H_

#include <algorithm>

#include "core/base/counted.h"
#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/kernels/simd/product/unfolder.h"

namespace tenon::simd {

// Whether the weights and the bias at that input are constant, f32 and sound enough to pack.
bool HasConstantFilters(const Constants& constants, size_t bias_input);
inline bool HasConstantFilters(const Constants& constants) {
  return HasConstantFilters(constants, 2);
}

// Whether offsets that follow from the window's attributes are safe from overflow.
bool HasModestWindow(const Operator& op);

inline bool AllAre(std::span<const int64_t> values, int64_t wanted) {
  return std::ranges::count(values, wanted) == std::ssize(values);
}

inline bool HasGate(const Constants& constants) {
  return constants.IsVariable(kGateInput) || GateOf(constants.inputs).present();
}

struct PackedFilters : PackedWeights {
  CountedVector<PackedMatrix> groups;
  bool skips_padding = false;  // It has some, and every weight is finite.
};

// The microkernel may be null, as for a PackedMatrix.
absl::StatusOr<PackedWeightsPtr> PackFilters(const Constants& constants, size_t bias_input,
                                             const Microkernel* microkernel,
                                             const AllocatorPtr& allocator);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_CONV_WEIGHTS_H_
