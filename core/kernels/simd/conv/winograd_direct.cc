#include "core/kernels/simd/conv/winograd_direct.h"

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

constexpr int64_t kSlab = WinogradFilters::kMaxSlab;

int64_t InputStride(int64_t channels) {
  return RoundUp(channels, WinogradFilters::kSkew) + WinogradFilters::kSkew;
}

}  // namespace

int64_t DirectSums::ScratchFloats(const WinogradFilters& filters) {
  return kMostPixels * (2 * kSlab + InputStride(filters.channels())) + filters.TapScratchFloats();
}

void DirectSums::Add(const OutputPixel& pixel) {
  pixels_[count_++] = pixel;
  if (count_ == kMostPixels) Flush();
}

void DirectSums::Flush() {
  const int64_t rows = std::exchange(count_, 0);
  if (rows == 0 || Interrupted()) return;
  const WinogradFilters& filters = operands_.filters;
  const Destination& destination = operands_.destination;
  const int64_t channel = strip_.channel();
  const int64_t columns = strip_.columns;
  const Rows sums = {scratch_, kSlab};
  const Rows residuals = sums.At(kMostPixels, 0);
  const Rows inputs = {residuals.At(kMostPixels, 0).data, InputStride(filters.channels())};
  GemmBlock block = {
      .rows = rows, .a = inputs.AsBytes(), .start = {filters.bias() + channel}, .c = sums};
  for (int64_t i = 0; i < rows && destination.residual.data != nullptr; ++i)
    std::copy_n(operands_.Output(pixels_[i], channel).residual.data, columns,
                residuals.At(i, 0).data);
  for (int tap = 0; tap < 9; ++tap) {
    for (int64_t i = 0; i < rows; ++i)
      std::copy_n(operands_.Input(pixels_[i], tap / 3, tap % 3), filters.channels(),
                  inputs.At(i, 0).data);
    if (tap == 8) {
      if (destination.residual.data != nullptr) block.residual = {residuals.data, residuals.stride};
      block.min = destination.activation.min;
      block.max = destination.activation.max;
    }
    filters.Tap(strip_.slab, tap, inputs.At(kMostPixels, 0).data)
        .Multiply(block, strip_.begin, strip_.begin + columns, [](int64_t, int64_t) {});
    block.start = {sums.data, sums.stride};
  }
  for (int64_t i = 0; i < rows; ++i) {
    const Destination pixel = operands_.Output(pixels_[i], channel);
    std::copy_n(sums.At(i, 0).data, columns, pixel.rows.data);
    pixel.Finish(1, columns);
  }
}

}  // namespace tenon::simd
