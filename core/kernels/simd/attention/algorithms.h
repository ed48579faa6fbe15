// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kFusedAttention;
extern const Algorithm kAttention;
extern const Algorithm kGroupQueryAttention;

inline constexpr const Algorithm* kAttentionAlgorithms[] = {
    &kFusedAttention,
    &kAttention,
    &kGroupQueryAttention,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_ALGORITHMS_H_
