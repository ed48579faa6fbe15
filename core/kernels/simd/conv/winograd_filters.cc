#include "core/kernels/simd/conv/winograd_filters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/conv/winograd_rows.h"

namespace tenon::simd {
namespace {

// The transform leaves a filter's corners as they are, so only these need a copy of their own.
constexpr std::array kCopiedTaps = {1, 3, 4, 5, 7};
constexpr int64_t kCopiedCount = kCopiedTaps.size();

}  // namespace

int64_t WinogradFilters::PanelsSize(int64_t slab) const {
  return std::min(kSlab, padded_columns_ - slab) * channels_;
}

int64_t WinogradFilters::PlaceOffset(int64_t slab, int64_t place) const {
  return 2 * padded_channels_ + padded_columns_ + slab * places() * channels_ +
         place * PanelsSize(slab);
}

int64_t WinogradFilters::TapOffset(int64_t slab, int tap) const {
  const int64_t copy = std::ranges::find(kCopiedTaps, tap) - kCopiedTaps.begin();
  if (copy == kCopiedCount)
    return PlaceOffset(slab, int64_t{m_ + 1} * (tap / 6 * (m_ + 2) + tap % 3 / 2));
  // After all the places, so that most runs never touch them.
  return PlaceOffset(padded_columns_, 0) + slab * kCopiedCount * channels_ +
         copy * PanelsSize(slab);
}

void WinogradFilters::PackGains(const View& weights) {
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
  std::ranges::transform(squares, At(padded_channels_), [&](double sum) {
    if (!finite) return std::nanf("");
    return static_cast<float>(std::max(sum == 0 ? 0 : std::sqrt(sum / largest), kLeastGain));
  });
}

absl::Status WinogradFilters::PackPanels(const View& weights) {
  const int64_t panel = BestGemmRows().panel_width;
  const int64_t columns = weights.shape[0];
  // One panel of each tap.
  const int64_t size = channels_ * panel;
  CountedVector<float> taps(9 * (size + kSkew));
  for (int64_t first = 0; first < columns; first += panel) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    const int64_t count = std::min(panel, columns - first);
    if (count != panel) std::ranges::fill(taps, 0.0F);
    for (int64_t channel = 0; channel < channels_; ++channel) {
      for (int64_t i = 0; i < count; ++i) {
        const float* filter = weights.as<float>() + ((first + i) * channels_ + channel) * 9;
        for (int64_t tap = 0; tap < 9; ++tap)
          taps[tap * (size + kSkew) + channel * panel + i] = filter[tap];
      }
    }
    const int64_t slab = first / kSlab * kSlab;
    const int64_t within = (first - slab) * channels_;
    BestWinogradRows(m_).filters({taps.data(), size + kSkew},
                                 {At(PlaceOffset(slab, 0) + within), PanelsSize(slab)}, size);
    for (const int tap : kCopiedTaps)
      std::copy_n(&taps[tap * (size + kSkew)], size, At(TapOffset(slab, tap) + within));
  }
  return absl::OkStatus();
}

absl::StatusOr<PackedWeightsPtr> WinogradFilters::Pack(int m, const Constants& constants,
                                                       const AllocatorPtr& allocator) {
  const View& weights = constants.inputs[1];
  const View& bias = constants.inputs[2];
  auto filters = std::make_shared<WinogradFilters>();
  filters->m_ = m;
  filters->channels_ = weights.shape[1];
  filters->padded_channels_ = RoundUp(filters->channels_, kSlab);
  filters->padded_columns_ = RoundUp(weights.shape[0], BestGemmRows().panel_width);
  const int64_t head = filters->PlaceOffset(0, 0);
  const int64_t panels = (Places(m) + kCopiedCount) * filters->padded_columns_ * filters->channels_;
  TENON_RETURN_IF_ERROR(filters->values_.Reserve(allocator, (head + panels) * sizeof(float)));
  std::fill_n(filters->At(0), head, 0.0F);
  if (bias.present())
    std::copy_n(bias.as<float>(), weights.shape[0], filters->At(2 * filters->padded_channels_));
  filters->PackGains(weights);
  TENON_RETURN_IF_ERROR(filters->PackPanels(weights));
  return filters;
}

}  // namespace tenon::simd
