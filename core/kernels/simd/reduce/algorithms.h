// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kSoftmax;
extern const Algorithm kLayerNorm;
extern const Algorithm kReduce;

inline constexpr const Algorithm* kReduceAlgorithms[] = {
    &kSoftmax,
    &kLayerNorm,
    &kReduce,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_ALGORITHMS_H_
