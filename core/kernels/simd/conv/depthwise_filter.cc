#include "core/kernels/simd/conv/depthwise_filter.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/common/finite_rows.h"
#include "core/kernels/simd/product/gemm_rows.h"

namespace tenon::simd {

bool DepthwiseFilter::Fits(const Operator& op, const Dims& weights) {
  // A window's lines are kept with their padding, which huge values would blow up.
  const auto within = [&](std::string_view name, int64_t most) {
    return std::ranges::all_of(op.Ints(name), [&](int64_t value) { return value <= most; });
  };
  const std::span<const int64_t> strides = op.Ints("strides");
  return (weights.size() == 3 || weights.size() == 4) && weights[0] == op.Int("group") &&
         weights[1] == 1 && weights.slice(2).product() <= kMaxTaps &&
         (strides.empty() || strides.back() <= 2) && within("dilations", 256) &&
         within("pads", 1 << 16);
}

absl::StatusOr<DepthwiseFilter> DepthwiseFilter::Pack(const float* weights, const float* bias,
                                                      int64_t channels, int64_t taps,
                                                      const AllocatorPtr& allocator) {
  const int64_t width = BestGemmRows().panel_width;
  DepthwiseFilter filter;
  filter.taps_ = taps;
  filter.finite_ = FiniteTestFor(DType::kF32)(weights, channels * taps);
  const int64_t count = (1 + taps) * RoundUp(channels, width);
  TENON_RETURN_IF_ERROR(filter.values_.Reserve(allocator, count * sizeof(float)));
  auto* values = reinterpret_cast<float*>(filter.values_.data());
  std::fill_n(values, count, 0.0F);
  for (int64_t channel = 0; channel < channels; ++channel) {
    float* column = values + channel / width * width * (1 + taps) + channel % width;
    if (bias != nullptr) *column = bias[channel];
    for (int64_t tap = 0; tap < taps; ++tap) column[(1 + tap) * width] = *weights++;
  }
  return filter;
}

}  // namespace tenon::simd
