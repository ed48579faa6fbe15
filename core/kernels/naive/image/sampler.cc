#include "core/kernels/naive/image/sampler.h"
#include "core/ops/image/axis_filter.h"

#include <algorithm>
#include <cmath>

namespace tenon::naive {
namespace {

constexpr double kA = -0.75;

double CubicSlope(double distance) {
  if (distance <= 1) return (3 * (kA + 2) * distance - 2 * (kA + 3)) * distance;
  return kA * ((3 * distance - 10) * distance + 8);
}

// A small position whose taps meet the same pixels as those of a whole number of any size.
int64_t Nearby(double position, Border border, int64_t length) {
  const auto period = static_cast<double>(BorderPeriod(border, length));
  if (period > 0) return static_cast<int64_t>(std::fmod(position, period));
  return static_cast<int64_t>(
      std::clamp<double>(position, -kMaxTaps, static_cast<double>(length + kMaxTaps)));
}

bool IsWithin(double position, int64_t length) {
  return position >= 0 && position <= static_cast<double>(length - 1);
}

// `read(row, column)` gives a tap's value.
template <typename Reader>
double Blend(const AxisTaps& rows, const AxisTaps& columns, const Reader& read) {
  double sum = 0;
  for (const AxisTap& row : rows) {
    for (const AxisTap& column : columns) {
      const double weight = row.weight * column.weight;
      if (weight != 0) sum += weight * read(row.index, column.index);
    }
  }
  return sum;
}

}  // namespace

AxisTaps TapsAt(const SamplingParams& params, double position, int64_t length) {
  const bool nearest = params.interpolation == Interpolation::kNearest;
  const double whole = nearest ? std::nearbyint(position) : std::floor(position);
  const double fraction = nearest ? 0 : position - whole;
  const int64_t base = Nearby(whole, params.border, length);
  AxisTaps taps;
  for (int i = 0; i < kMaxTaps; ++i) {
    const int step = i - 1;
    const double distance = std::abs(step - fraction);
    taps[i].index = BorderIndex(params.border, base + step, length);
    // The distance grows with the position for taps before it, and shrinks for those after.
    const double direction = step <= 0 ? 1 : -1;
    if (params.interpolation == Interpolation::kCubic) {
      taps[i].weight = CubicWeight(distance, kA);
      taps[i].slope = direction * CubicSlope(distance);
    } else if (step == 0 || step == 1) {
      taps[i].weight = 1 - distance;
      taps[i].slope = nearest ? 0 : -direction;
    }
  }
  return taps;
}

int64_t OffsetOf(const ImageLayout& layout, const Pixel& pixel, int64_t channel) {
  return pixel.image * layout.batch_stride + pixel.row * layout.row_stride +
         pixel.column * layout.column_stride + layout.ChannelOffset(channel);
}

bool IsSkipped(const SamplingParams& params, const ImageLayout& source, double x, double y) {
  const bool inside = IsWithin(x, source.width) && IsWithin(y, source.height);
  return params.border == Border::kTransparent && !inside;
}

Sampler::Sampler(const SamplingParams& params, const View& source, const View& destination)
    : params_(params),
      source_(source),
      destination_(destination),
      source_layout_(ImageLayout::Of(source, params.format)),
      destination_layout_(ImageLayout::Of(destination, params.format)) {}

double Sampler::Rounded(double value) const {
  return destination_.Representable(
      kIntegers.contains(destination_.view().dtype) ? std::round(value) : value);
}

void Sampler::Sample(int64_t image, double x, double y, const Pixel& pixel) const {
  const ImageLayout& layout = source_layout_;
  if (IsSkipped(params_, layout, x, y)) return;
  const bool finite = std::isfinite(x) && std::isfinite(y);
  const AxisTaps rows = finite ? TapsAt(params_, y, layout.height) : AxisTaps();
  const AxisTaps columns = finite ? TapsAt(params_, x, layout.width) : AxisTaps();
  for (int64_t channel = 0; channel < layout.channels && !ShouldStop(kMaxTaps); ++channel) {
    const auto read = [&](int64_t row, int64_t column) {
      if (row == kOutside || column == kOutside) return Rounded(params_.BorderValue(channel));
      return source_.Load(OffsetOf(layout, {image, row, column}, channel));
    };
    const double value = finite ? Blend(rows, columns, read) : read(kOutside, kOutside);
    destination_.Store(OffsetOf(destination_layout_, pixel, channel), Rounded(value));
  }
}

}  // namespace tenon::naive
