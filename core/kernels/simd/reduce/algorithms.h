// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kSoftmax;
extern const Algorithm kLayerNorm;
extern const Algorithm kNormalize;
extern const Algorithm kLocalResponse;
extern const Algorithm kReduce;
extern const Algorithm kMappedSum;
extern const Algorithm kCumulative;

inline constexpr const Algorithm* kReduceAlgorithms[] = {
    &kSoftmax, &kLayerNorm, &kNormalize, &kLocalResponse, &kReduce, &kMappedSum, &kCumulative,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_ALGORITHMS_H_
