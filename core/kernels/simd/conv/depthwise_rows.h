// The vector loops of depthwise convolution, on some lines of a slab of channels.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/simd/product/epilogue.h"
#include "core/ops/nn/window.h"

namespace tenon::simd {

// A channels-last image, or a ring that holds some of its lines.
struct DepthwiseInput {
  const std::byte* data = nullptr;  // At the slab's first channel. It is read in whole vectors.
  int64_t pixel_bytes = 0;
  // The line at `data`. Those that would lie past the ring's end are at its start.
  int64_t first_line = 0;
  int64_t ring_lines = INT64_MAX;
};

struct DepthwiseBlock {
  static constexpr int64_t kMaxTaps = 256;

  const Window* window = nullptr;  // Of rank 2.
  DepthwiseInput input;
  int64_t top = 0;  // The first line of output.
  int64_t lines = 0;
  int64_t channels = 0;
  // A row of the bias, and then a row for each tap. Each has 32 bits for each channel of a slab.
  const std::byte* filter = nullptr;
  // Lines of padding add nothing, unless a weight is not finite or the zero point is not 0.
  bool skips_padding = false;

  Destination to;  // For floats. It gets only the clamp of its activation.
  // For codes. The sums keep the zero point, and are stored as whole slabs.
  int32_t zero = 0;
  int32_t* sums = nullptr;
};

using DepthwiseFunction = void (*)(const DepthwiseBlock& block);

// Two vectors, of the best instruction set that is allowed.
int64_t DepthwiseSlabWidth();
DepthwiseFunction FindFloatDepthwise(const Window& window);
DepthwiseFunction FindIntegerDepthwise(const Window& window, bool is_signed);
// The 32 bits that stand for a weight, less its zero point, in a filter of codes.
int32_t IntegerDepthwiseWeight(int weight);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_ROWS_H_
