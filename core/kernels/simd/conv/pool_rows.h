// Combines a few pixels into one, over their channels.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_POOL_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_POOL_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/common/rows.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// A rectangle of pixels, which is not empty. The strides count elements.
struct PixelPatch {
  const void* first;
  int64_t height;
  int64_t line_stride;
  int64_t width;
  int64_t pixel_stride;
};

// Reads up to a vector past each pixel. `factor` serves sums.
using PoolFunction = void (*)(const PixelPatch& patch, int64_t channels, float factor, void* to);

// The largest of f32, u8 or i8, or the scaled sum of f32.
PoolFunction BestPoolFunction(DType dtype, bool sums);

// Sets a pixel to the sum of some others. It reads and writes nothing past their channels.
void SumPixels(const float* const* pixels, int64_t count, int64_t channels, float* to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_POOL_ROWS_H_
