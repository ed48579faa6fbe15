// Direct sums for single outputs of a 3x3 convolution, where Winograd's would be spoilt. It gathers
// a few outputs at a time, so that they share a pass over the weights.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_DIRECT_H_
#define TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_DIRECT_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/conv/winograd_filters.h"
#include "core/kernels/simd/product/epilogue.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

struct OutputPixel {
  int64_t sample;
  int64_t y;
  int64_t x;
};

// A run's operands, which are channels-last.
struct WinogradOperands {
  // The input at a distance from the first of an output's window, or padding.
  const float* Input(const OutputPixel& pixel, int down, int across) const {
    const Window& window = params.window;
    const int64_t y = pixel.y + down - window.pads_begin[0];
    const int64_t x = pixel.x + across - window.pads_begin[1];
    if (y < 0 || y >= window.input[0] || x < 0 || x >= window.input[1]) return filters.zeros();
    return image +
           ((pixel.sample * window.input[0] + y) * window.input[1] + x) * filters.channels();
  }
  Destination Output(const OutputPixel& pixel, int64_t channel) const {
    const Dims& size = params.window.output;
    return destination.At((pixel.sample * size[0] + pixel.y) * size[1] + pixel.x, channel);
  }

  const ConvParams& params;
  const WinogradFilters& filters;
  const float* image;
  Destination destination;
};

// For one strip of output channels. An output's bits do not depend on the others that are added.
class DirectSums {
 public:
  static int64_t ScratchFloats(const WinogradFilters& filters);

  DirectSums(const WinogradOperands& operands, const WinogradFilters::Strip& strip, float* scratch)
      : operands_(operands), strip_(strip), scratch_(scratch) {}

  void Add(const OutputPixel& pixel);
  // Writes the outputs that are still waiting.
  void Flush();

 private:
  static constexpr int64_t kMostPixels = 24;

  const WinogradOperands& operands_;
  WinogradFilters::Strip strip_;
  float* scratch_;
  std::array<OutputPixel, kMostPixels> pixels_;
  int64_t count_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_DIRECT_H_
