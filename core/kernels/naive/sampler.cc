#include "core/kernels/naive/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/naive/border.h"

namespace tenon::naive {
namespace {

constexpr int kMaxTaps = 4;

struct Tap {
  int64_t index = kOutside;
  double weight = 0;
};

// Along one axis. Those that an interpolation does not use have no weight.
using Taps = std::array<Tap, kMaxTaps>;

// Keys' cubic convolution kernel, at a distance of up to 2.
double CubicWeight(double distance) {
  constexpr double kA = -0.75;
  if (distance <= 1) return ((kA + 2) * distance - (kA + 3)) * distance * distance + 1;
  return kA * (((distance - 5) * distance + 8) * distance - 4);
}

// A small position whose taps meet the same pixels as those of a whole number of any size.
int64_t Nearby(double position, Border border, int64_t length) {
  const auto period = static_cast<double>(BorderPeriod(border, length));
  if (period > 0) return static_cast<int64_t>(std::fmod(position, period));
  return static_cast<int64_t>(
      std::clamp<double>(position, -kMaxTaps, static_cast<double>(length + kMaxTaps)));
}

Taps TapsAt(const SamplingParams& params, double position, int64_t length) {
  const bool nearest = params.interpolation == Interpolation::kNearest;
  const double whole = nearest ? std::nearbyint(position) : std::floor(position);
  const double fraction = nearest ? 0 : position - whole;
  const int64_t base = Nearby(whole, params.border, length);
  Taps taps;
  for (int i = 0; i < kMaxTaps; ++i) {
    const int step = i - 1;
    const double distance = std::abs(step - fraction);
    taps[i].index = BorderIndex(params.border, base + step, length);
    taps[i].weight = params.interpolation == Interpolation::kCubic ? CubicWeight(distance)
                                                                   : std::max(1 - distance, 0.0);
  }
  return taps;
}

bool IsWithin(double position, int64_t length) {
  return position >= 0 && position <= static_cast<double>(length - 1);
}

int64_t OffsetOf(const ImageLayout& layout, const Pixel& pixel, int64_t channel) {
  return pixel.image * layout.batch_stride + pixel.row * layout.row_stride +
         pixel.column * layout.column_stride + layout.ChannelOffset(channel);
}

// `read(row, column)` gives a tap's value.
template <typename Reader>
double Blend(const Taps& rows, const Taps& columns, const Reader& read) {
  double sum = 0;
  for (const Tap& row : rows) {
    for (const Tap& column : columns) {
      const double weight = row.weight * column.weight;
      if (weight != 0) sum += weight * read(row.index, column.index);
    }
  }
  return sum;
}

}  // namespace

Sampler::Sampler(const SamplingParams& params, const View& source, const View& destination)
    : params_(params),
      source_(source),
      destination_(destination),
      source_layout_(ImageLayout::Of(source, params.format)),
      destination_layout_(ImageLayout::Of(destination, params.format)) {}

double Sampler::Rounded(double value) const {
  return destination_.Representable(kIntegers.contains(destination_.view().dtype)
                                        ? std::round(value)
                                        : value);
}

void Sampler::Sample(int64_t image, double x, double y, const Pixel& pixel) const {
  const ImageLayout& layout = source_layout_;
  const bool inside = IsWithin(x, layout.width) && IsWithin(y, layout.height);
  if (params_.border == Border::kTransparent && !inside) return;
  const bool finite = std::isfinite(x) && std::isfinite(y);
  const Taps rows = finite ? TapsAt(params_, y, layout.height) : Taps();
  const Taps columns = finite ? TapsAt(params_, x, layout.width) : Taps();
  for (int64_t channel = 0; channel < layout.channels; ++channel) {
    const auto read = [&](int64_t row, int64_t column) {
      if (row == kOutside || column == kOutside) return Rounded(params_.BorderValue(channel));
      return source_.Load(OffsetOf(layout, {image, row, column}, channel));
    };
    const double value = finite ? Blend(rows, columns, read) : read(kOutside, kOutside);
    destination_.Store(OffsetOf(destination_layout_, pixel, channel), Rounded(value));
  }
}

}  // namespace tenon::naive
