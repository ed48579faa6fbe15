// How one axis is resampled: where each output lies in the source, and the weights that it gives
// to the pixels there. Resize and Preprocess apply one of these to each axis in turn.
#ifndef TENON_CORE_OPS_IMAGE_AXIS_FILTER_H_
#define TENON_CORE_OPS_IMAGE_AXIS_FILTER_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/base/status.h"

namespace tenon {

// These two are in the order of their attributes' choices.
enum class FilterKind { kNearest, kLinear, kCubic, kArea, kLanczos3, kLanczos4 };
enum class NearestRule { kRoundPreferFloor, kRoundPreferCeil, kFloor, kCeil };

// The weights of the pixels from `first` on. All of those are inside the source.
struct FilterTaps {
  int64_t first = 0;
  CountedWhenLong<double> weights;
};

// Keys' cubic convolution kernel.
double CubicWeight(double distance, double a);

struct AxisFilter {
  static AxisFilter Unchanged(int64_t length) { return {length, length}; }

  // In source pixels, with whole numbers at their centres. One division keeps exact ties exact.
  double Position(int64_t output) const {
    return (static_cast<double>(output) * step + start) / divisor;
  }
  bool IsUnchanged() const {
    return source_length == length && step == divisor && start == 0 && spacing == 1;
  }
  // The taps of one output are all worked out and kept at once.
  absl::Status CheckReach() const;
  // Whether the output is Resize's extrapolation value.
  bool Extrapolates(int64_t output) const;
  int64_t NearestPixel(int64_t output) const;
  // Gives at least one weight, and reuses the memory of `taps`.
  void TapsOf(int64_t output, FilterTaps& taps) const;

  int64_t source_length = 0;
  int64_t length = 0;
  double step = 1;
  double start = 0;
  double divisor = 1;
  // Source pixels for each output: the width of an area or antialiasing filter.
  double spacing = 1;

  FilterKind kind = FilterKind::kNearest;
  NearestRule nearest_rule = NearestRule::kRoundPreferCeil;
  double cubic_a = 0;
  bool antialias = false;
  bool exclude_outside = false;  // Otherwise a tap outside reads the pixel at the edge.
  bool extrapolate = false;
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_AXIS_FILTER_H_
