// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_RECURRENT_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_RECURRENT_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kLstm;
extern const Algorithm kGru;
extern const Algorithm kRnn;
extern const Algorithm kUnpackedRecurrent;
extern const Algorithm kLinearAttention;

inline constexpr const Algorithm* kRecurrentAlgorithms[] = {
    &kLstm, &kGru, &kRnn, &kUnpackedRecurrent, &kLinearAttention,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_RECURRENT_ALGORITHMS_H_
