#include "core/ops/image/axis_filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tenon {
namespace {

int64_t Inside(double pixel, int64_t length) {
  return static_cast<int64_t>(std::clamp(pixel, 0.0, static_cast<double>(length - 1)));
}

double Stretch(const AxisFilter& filter) {
  return filter.antialias ? std::max(filter.spacing, 1.0) : 1;
}

int Lobes(FilterKind kind) {
  if (kind == FilterKind::kLanczos3) return 3;
  if (kind == FilterKind::kLanczos4) return 4;
  return kind == FilterKind::kCubic ? 2 : 1;
}

// sin(pi x) / (pi x), by Taylor's series, since the last place of a sine depends on the C library.
double Sinc(double x) {
  if (x == 0) return 1;
  const double whole = std::round(x);
  const double angle = std::numbers::pi * (x - whole);
  double series = 1;
  for (int power = 21; power > 1; power -= 2)
    series = 1 - series * angle * angle / (power * (power - 1));
  return (std::fmod(whole, 2) == 0 ? series : -series) * (x - whole) / x;
}

// Pixels this far from the position, or farther, have no weight.
double Reach(const AxisFilter& filter) {
  if (filter.kind == FilterKind::kArea) return (filter.spacing + 1) / 2;
  return Stretch(filter) * Lobes(filter.kind);
}

double Weight(const AxisFilter& filter, double distance) {
  if (filter.kind == FilterKind::kArea) {
    return std::clamp(Reach(filter) - distance, 0.0, std::min(filter.spacing, 1.0));
  }
  distance /= Stretch(filter);
  if (filter.kind == FilterKind::kCubic) return CubicWeight(distance, filter.cubic_a);
  if (filter.kind == FilterKind::kLinear) return std::max(1 - distance, 0.0);
  const int lobes = Lobes(filter.kind);
  return distance < lobes ? Sinc(distance) * Sinc(distance / lobes) : 0;
}

}  // namespace

double CubicWeight(double distance, double a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

absl::Status AxisFilter::CheckReach() const {
  if (kind == FilterKind::kNearest || Reach(*this) <= 0x1p22) return absl::OkStatus();
  return LimitError("the filter reaches further than the limit of 2^22 pixels");
}

bool AxisFilter::Extrapolates(int64_t output) const {
  const double position = Position(output);
  return extrapolate && (position < 0 || position > static_cast<double>(source_length - 1));
}

int64_t AxisFilter::NearestPixel(int64_t output) const {
  const double position = Position(output);
  switch (nearest_rule) {
    case NearestRule::kRoundPreferFloor:
      return Inside(std::ceil(position - 0.5), source_length);
    case NearestRule::kRoundPreferCeil:
      return Inside(std::floor(position + 0.5), source_length);
    case NearestRule::kFloor:
      return Inside(std::floor(position), source_length);
    case NearestRule::kCeil:
      break;
  }
  return Inside(std::ceil(position), source_length);
}

void AxisFilter::TapsOf(int64_t output, FilterTaps& taps) const {
  if (kind != FilterKind::kNearest && !Extrapolates(output)) {
    const double position = Position(output);
    auto low = static_cast<int64_t>(std::floor(position - Reach(*this))) + 1;
    auto high = static_cast<int64_t>(std::ceil(position + Reach(*this))) - 1;
    if (exclude_outside || kind == FilterKind::kArea) {
      low = std::max<int64_t>(low, 0);
      high = std::min(high, source_length - 1);
    }
    const auto inside = [&](int64_t pixel) {
      return std::clamp<int64_t>(pixel, 0, source_length - 1);
    };
    taps.first = inside(low);
    taps.weights.assign(std::max<int64_t>(inside(high) - taps.first + 1, 1), 0);
    for (int64_t pixel = low; pixel <= high; ++pixel) {
      const double distance = std::abs(static_cast<double>(pixel) - position);
      taps.weights[inside(pixel) - taps.first] += Weight(*this, distance);
    }
    const double sum = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0);
    if (sum != 0) {
      for (double& weight : taps.weights) weight /= sum;
      return;
    }
  }
  taps.first = NearestPixel(output);
  taps.weights.assign(1, 1);
}

}  // namespace tenon
