// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

// A Packer's `pays`, for an algorithm that is a variant of the one before it.
inline bool OnlyWhenTuned(const Constants& /*constants*/) { return false; }

extern const Algorithm kIntegerMatMul;
extern const Algorithm kIntegerBatchMatMul;
extern const Algorithm kIntegerConv;
extern const Algorithm kBlockProduct;
extern const Algorithm kGemm;
extern const Algorithm kGemmSecondTile;
extern const Algorithm kBatchMatMul;
extern const Algorithm kLstm;

inline constexpr const Algorithm* kProductAlgorithms[] = {
    &kIntegerMatMul, &kIntegerBatchMatMul, &kIntegerConv, &kBlockProduct,
    &kGemm,          &kGemmSecondTile,     &kBatchMatMul, &kLstm,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_ALGORITHMS_H_
