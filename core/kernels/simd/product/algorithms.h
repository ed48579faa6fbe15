// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

// For algorithms that differ only in how they pack.
constexpr Algorithm Named(std::string_view name, Algorithm algorithm, const Packer& packer) {
  algorithm.name = name;
  algorithm.packer = &packer;
  return algorithm;
}

extern const Algorithm kIntegerMatMul;
extern const Algorithm kIntegerBatchMatMul;
extern const Algorithm kIntegerConv;
extern const Algorithm kBlockProduct;
extern const Algorithm kGemmBf16;
extern const Algorithm kGemm;
extern const Algorithm kGemmSecondTile;
extern const Algorithm kBatchMatMul;
extern const Algorithm kWideMatMul;
extern const Algorithm kEinsum;
extern const Algorithm kGroupedMatMul;
extern const Algorithm kGatherColumns;
extern const Algorithm kGatherBlockColumns;
extern const Algorithm kRepackedIntegerMatMul;
extern const Algorithm kRepackedIntegerConv;
extern const Algorithm kRepackedBlockProduct;

inline constexpr const Algorithm* kProductAlgorithms[] = {
    &kIntegerMatMul,
    &kIntegerBatchMatMul,
    &kIntegerConv,
    &kBlockProduct,
    &kGemmBf16,
    &kGemm,
    &kGemmSecondTile,
    &kBatchMatMul,
    &kWideMatMul,
    &kEinsum,
    &kGroupedMatMul,
    &kGatherColumns,
    &kGatherBlockColumns,
    &kRepackedIntegerMatMul,
    &kRepackedIntegerConv,
    &kRepackedBlockProduct,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_ALGORITHMS_H_
