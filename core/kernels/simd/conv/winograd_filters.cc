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

Panels WinogradFilters::PanelsAt(int64_t slab, int64_t offset) const {
  // A sum of short sums, since the output transform magnifies their rounding.
  const int64_t block_depth = m_ == 2 ? Panels::kMaxBlockDepth : 64;
  return Panels(*microkernel_, channels_, std::min(kSlab, padded_columns_ - slab), block_depth)
      .In(reinterpret_cast<std::byte*>(At(offset)));
}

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

void WinogradFilters::PackPanel(const View& weights, int64_t slab, int64_t k, int64_t column,
                                Rows taps) {
  const Panels first_place = Place(slab, 0);
  const int64_t width = first_place.WidthAt(column);
  const int64_t size = first_place.DepthAt(k) * width;
  const int64_t count = std::min(width, weights.shape[0] - slab - column);
  if (count != width) std::fill_n(taps.data, 9 * taps.stride, 0.0F);
  for (int64_t i = 0; i < first_place.DepthAt(k); ++i) {
    for (int64_t j = 0; j < count; ++j) {
      const float* filter = weights.as<float>() + ((slab + column + j) * channels_ + k + i) * 9;
      for (int64_t tap = 0; tap < 9; ++tap)
        taps.data[tap * taps.stride + i * width + j] = filter[tap];
    }
  }
  const auto panel_in = [&](const Panels& panels) {
    return reinterpret_cast<float*>(panels.Panel(k, column));
  };
  BestWinogradRows(m_).filters({taps.data, taps.stride}, {panel_in(first_place), PanelsSize(slab)},
                               size);
  for (const int tap : kCopiedTaps)
    std::copy_n(taps.At(tap, 0).data, size, panel_in(Tap(slab, tap)));
}

absl::Status WinogradFilters::PackPanels(const View& weights) {
  // One panel of each tap.
  const int64_t stride = Place(0, 0).DepthAt(0) * Place(0, 0).WidthAt(0) + kSkew;
  CountedVector<float> taps(9 * stride);
  for (int64_t slab = 0; slab < padded_columns_; slab += kSlab) {
    const Panels panels = Place(slab, 0);
    for (int64_t column = 0; column < panels.columns(); column += panels.WidthAt(column)) {
      for (int64_t k = 0; k < channels_; k += panels.block_depth()) {
        TENON_RETURN_IF_ERROR(CheckInterrupt());
        PackPanel(weights, slab, k, column, {taps.data(), stride});
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<PackedWeightsPtr> WinogradFilters::Pack(int m, const Constants& constants,
                                                       const AllocatorPtr& allocator) {
  const View& weights = constants.inputs[1];
  const View& bias = constants.inputs[2];
  auto filters = std::make_shared<WinogradFilters>();
  filters->microkernel_ = &FindMicrokernel(WeightFormat::kF32);
  filters->m_ = m;
  filters->channels_ = weights.shape[1];
  filters->padded_channels_ = RoundUp(filters->channels_, kSlab);
  filters->padded_columns_ = RoundUp(weights.shape[0], filters->microkernel_->lanes);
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
