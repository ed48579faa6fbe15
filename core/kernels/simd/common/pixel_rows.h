// Combines a few pixels into one, over their channels. Nothing past those is read or written.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_PIXEL_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_PIXEL_ROWS_H_

#include <cstdint>

namespace tenon::simd {

void SumPixels(const float* const* pixels, int64_t count, int64_t channels, float* to);

// The sum of each pixel times its weight, times `factor`.
void BlendPixels(const float* const* pixels, const float* weights, int64_t count, float factor,
                 int64_t channels, float* to);

// The largest of each pixel times its weight. NaN wins.
void LargestOfPixels(const float* const* pixels, const float* weights, int64_t count,
                     int64_t channels, float* to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_PIXEL_ROWS_H_
