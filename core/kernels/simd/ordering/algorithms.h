// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_ORDERING_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_ORDERING_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kTopK;
extern const Algorithm kUnique;
extern const Algorithm kSuppression;
extern const Algorithm kNgrams;

inline constexpr const Algorithm* kOrderingAlgorithms[] = {
    &kTopK,
    &kUnique,
    &kSuppression,
    &kNgrams,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ORDERING_ALGORITHMS_H_
