// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kCast;
extern const Algorithm kUnary;
extern const Algorithm kBinary;
extern const Algorithm kClip;
extern const Algorithm kWhere;
extern const Algorithm kAddUpdate;
extern const Algorithm kBatchNorm;
extern const Algorithm kFusedElementwise;
extern const Algorithm kQuantize;
extern const Algorithm kDequantize;
extern const Algorithm kQuantizedBinary;
extern const Algorithm kDynamicQuantize;
extern const Algorithm kBlockQuantize;

inline constexpr const Algorithm* kElementwiseAlgorithms[] = {
    &kCast,          &kUnary,      &kBinary,          &kClip,
    &kWhere,         &kAddUpdate,  &kBatchNorm,       &kFusedElementwise,
    &kQuantize,      &kDequantize, &kQuantizedBinary, &kDynamicQuantize,
    &kBlockQuantize,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ALGORITHMS_H_
