#include "core/check/float_errors.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/tensor/element.h"

namespace tenon {
namespace {

using enum Accuracy::Kind;

// The RMS of the finite values, unless a few huge ones make that far more than the median, and
// would hide the errors of all the others. Zeros, as from a Relu, do not count for the median.
double TypicalMagnitude(const std::vector<double>& values) {
  constexpr double kMostMedians = 8;
  std::vector<double> magnitudes;
  int64_t count = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    ++count;
    if (value != 0) magnitudes.push_back(std::abs(value));
  }
  if (magnitudes.empty()) return 0;
  const auto median = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, median);
  // In medians, so that the squares overflow only where the limit applies anyway.
  double squares = 0;
  for (const double magnitude : magnitudes) squares += std::pow(magnitude / *median, 2);
  return *median * std::min(std::sqrt(squares / static_cast<double>(count)), kMostMedians);
}

// What flushing a denormal on the way may cost: 256 times the smallest normal number.
double FlushedDifference(DType dtype) { return dtype == DType::kF64 ? 0x1p-1014 : 0x1p-118; }

}  // namespace

std::vector<double> FloatErrors(const View& reference, const View& got, const Accuracy& accuracy,
                                std::span<const double> term_sizes) {
  const std::vector<double> expected = ToDoubles(reference);
  // Below its smallest normal number, f16's last place stays the same.
  const double least_scale = std::max({accuracy.least_scale, got.dtype == DType::kF16 ? 0x1p-14 : 0,
                                       accuracy.kind == kSum ? TypicalMagnitude(expected) : 0});
  const auto error_of = [&](double want, double have, double terms) {
    if (std::isnan(want) && std::isnan(have)) return 0.0;
    if (want == have) {
      const bool wrong_zero = accuracy.kind == kCopy && std::signbit(want) != std::signbit(have);
      return wrong_zero ? std::numeric_limits<double>::min() : 0.0;
    }
    if (!std::isfinite(want) || !std::isfinite(have))
      return std::numeric_limits<double>::infinity();
    if (accuracy.kind != kCopy && std::abs(want - have) <= FlushedDifference(got.dtype)) return 0.0;
    double scale = std::max({std::abs(want), std::abs(have), least_scale, terms});
    // A last place of the argument is that many last places of its exponential.
    if (accuracy.kind == kExponential && !kHalfFloats.contains(got.dtype))
      scale *= std::max(-std::log(scale), 1.0);
    return (want - have) / scale;
  };
  std::vector<double> errors = ToDoubles(got);
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = error_of(expected[i], errors[i], term_sizes.empty() ? 0 : term_sizes[i]);
  return errors;
}

}  // namespace tenon
