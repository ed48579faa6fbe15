#include "core/kernels/simd/conv/winograd_filters.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {

WinogradFilters::WinogradFilters(int m, int64_t slab_width, const Constants& constants)
    : microkernel_(FindMicrokernel(WeightFormat::kF32)),
      m_(m),
      slab_width_(slab_width),
      channels_(constants.inputs[1].shape[1]),
      padded_channels_(RoundUp(channels_, kSkew)),
      padded_columns_(RoundUp(constants.inputs[1].shape[0], microkernel_.lanes)),
      head_(2 * padded_channels_ + padded_columns_) {
  if (const View& bias = constants.inputs[2]; bias.present())
    std::copy_n(bias.as<float>(), bias.count(), &head_[2 * padded_channels_]);
  MeasureGains(constants.inputs[1]);
}

Panels WinogradFilters::LayoutOf(int64_t slab) const {
  return {microkernel_, channels_, std::min(slab_width_, padded_columns_ - slab),
          m_ == 2 ? Panels::kMaxBlockDepth : TileLayout::kChunk};
}

void WinogradFilters::MeasureGains(const View& weights) {
  // A channel that the filters ignore must still be seen before its transform overflows.
  constexpr double kLeastGain = 0x1p-20;
  CountedVector<double> squares(channels_);
  const float* filter = weights.as<float>();
  for (int64_t column = 0; column < weights.shape[0] && !Interrupted(); ++column) {
    for (double& sum : squares) {
      for (const float* end = filter + 9; filter != end; ++filter) sum += double{*filter} * *filter;
    }
  }
  const bool finite = std::isfinite(std::accumulate(squares.begin(), squares.end(), 0.0));
  const double largest = std::ranges::max(squares);
  std::ranges::transform(squares, &head_[padded_channels_], [&](double sum) {
    if (!finite) return std::nanf("");
    return static_cast<float>(std::max(sum == 0 ? 0 : std::sqrt(sum / largest), kLeastGain));
  });
}

}  // namespace tenon::simd
