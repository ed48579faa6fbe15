// Expands a piece of a panel of MatMulNBits' weights into floats.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_BLOCK_PRODUCT_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_BLOCK_PRODUCT_ROWS_H_

#include <cstdint>

namespace tenon::simd {

// Each byte of `codes` holds 8 / bits neighbouring depths of one column, lowest bits first, and a
// row of them is as wide as GemmRows' panels. The scales and zero points are one such row each.
void ExpandCodes(const uint8_t* codes, int bits, int64_t depth, const float* scales,
                 const float* zeros, float* to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_BLOCK_PRODUCT_ROWS_H_
