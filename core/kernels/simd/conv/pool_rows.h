// The vector loops of pooling. A window is separable, so the lines under it are combined first, and
// then the pixels of that one line.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_POOL_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_POOL_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/tensor/dtype.h"

namespace tenon::simd {

// The lines of input under one line of output.
struct PooledLines {
  const std::byte* first;  // At the first pixel that is read. It is read in whole vectors.
  int64_t layers;
  int64_t lines;
  float counted;
  std::byte* to;
};

// Strides and lengths count elements. A pixel has `channels` of them, which is 1 in a planar image.
struct PoolBlock {
  std::span<const PooledLines> lines;
  int64_t layer_stride = 0;  // Between taps.
  int64_t line_stride = 0;
  // A combined line is padding, input and padding again.
  int64_t before = 0;
  int64_t length = 0;
  int64_t after = 0;
  std::byte* combined = nullptr;
  int64_t combined_stride = 0;  // Leaves room for two vectors after each line.

  int64_t channels = 0;
  int64_t outputs = 0;  // Pixels of each line.
  int64_t taps = 0;
  int64_t stride = 0;
  int64_t dilation = 0;
  const float* counted = nullptr;  // For each output, and readable for a vector more.
};

using PoolFunction = void (*)(const PoolBlock& block);

// The largest of f32, u8 or i8, or the average of f32.
PoolFunction BestPoolFunction(DType dtype, bool averages);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_POOL_ROWS_H_
