#include "core/kernels/simd/conv/depthwise_filter.h"

#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/conv/depthwise_rows.h"

namespace tenon::simd {

bool DepthwiseFilter::Fits(const Operator& op, const Dims& weights) {
  return (weights.size() == 3 || weights.size() == 4) && weights[0] == op.Int("group") &&
         weights[1] == 1 && weights.slice(2).product() <= DepthwiseBlock::kMaxTaps &&
         HasModestWindow(op);
}

absl::StatusOr<DepthwiseFilter> DepthwiseFilter::Pack(const void* weights, const void* bias,
                                                      int64_t channels, int64_t taps,
                                                      const AllocatorPtr& allocator) {
  const int64_t width = DepthwiseSlabWidth();
  DepthwiseFilter filter;
  filter.taps_ = taps;
  TENON_RETURN_IF_ERROR(
      filter.values_.Reserve(allocator, 4 * (1 + taps) * RoundUp(channels, width)));
  std::fill_n(filter.values_.data(), filter.values_.size(), std::byte{0});
  for (int64_t channel = 0; channel < channels; ++channel) {
    const int64_t column = channel / width * width * (1 + taps) + channel % width;
    const auto copy = [&](const void* from, int64_t index, int64_t row) {
      std::memcpy(filter.values_.data() + 4 * (column + row * width),
                  static_cast<const std::byte*>(from) + 4 * index, 4);
    };
    if (bias != nullptr) copy(bias, channel, 0);
    for (int64_t tap = 0; tap < taps; ++tap) copy(weights, channel * taps + tap, 1 + tap);
  }
  return filter;
}

}  // namespace tenon::simd
