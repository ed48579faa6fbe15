// A filter of u8 whose weights are whole numbers over a power of two, as the usual small blurs'
// are. Its sums are exact in 16 bits, so a vector holds twice as many as of floats.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_BINOMIAL_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_BINOMIAL_ROWS_H_

#include "core/kernels/simd/image/blend_rows.h"

namespace tenon::simd {

inline constexpr int kMostBinomialTaps = 5;
// Rows must have at least this many elements.
inline constexpr int64_t kMinBinomialCount = 64;

// The first takes u8 to sums of u16, and the second takes those to u8. Their weights are whole
// numbers, and the product of the two lists' sums is 256.
BlendRows BlendToSums();
BlendRows BlendFromSums();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_BINOMIAL_ROWS_H_
