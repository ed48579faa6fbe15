// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_SIGNAL_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_SIGNAL_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kFourier;
extern const Algorithm kMelWeights;

inline constexpr const Algorithm* kSignalAlgorithms[] = {&kFourier, &kMelWeights};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_SIGNAL_ALGORITHMS_H_
