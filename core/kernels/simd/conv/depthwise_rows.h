// The vector loop of depthwise convolution, on one line of a slab: as many channels as a panel has
// columns. Its input has that many floats for each pixel, so all offsets within it are constants.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_ROWS_H_

#include <cstdint>
#include <span>

#include "core/kernels/simd/product/gemm_rows.h"

namespace tenon::simd {

struct DepthwiseLine {
  // It reads the inputs of a whole number of this many outputs.
  static constexpr int64_t kOutputs = 7;

  struct Tap {
    const float* pixel;  // That of output 0.
    const float* weights;
  };

  std::span<const Tap> taps;
  int64_t stride = 1;  // 1 or 2.
  const float* bias = nullptr;
  int64_t channels = 0;
  int64_t width = 0;
  Rows to;
  ConstRows residual;  // May be null.
  float min = 0;
  float max = 0;
};

struct DepthwiseRows {
  void (*convolve)(const DepthwiseLine& line);
  // Makes such an input from a slab of each of some pixels. It may read GemmRows::kOverrun
  // floats past the slab's `channels`.
  void (*gather)(ConstRows pixels, int64_t count, int64_t channels, float* to);
};

// For the best instruction set that is allowed.
const DepthwiseRows& BestDepthwiseRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_ROWS_H_
