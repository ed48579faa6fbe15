// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kCopy;
extern const Algorithm kConcat;
extern const Algorithm kGather;
extern const Algorithm kPad;
extern const Algorithm kFill;

inline constexpr const Algorithm* kMovementAlgorithms[] = {
    &kCopy, &kConcat, &kGather, &kPad, &kFill,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_ALGORITHMS_H_
