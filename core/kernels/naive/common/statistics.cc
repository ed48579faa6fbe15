#include "core/kernels/naive/common/statistics.h"

#include "core/kernels/scaled_sum.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tenon::naive {

double MeanOf(const Reals& values) {
  const Dims& shape = values.view().shape;
  const auto count = static_cast<double>(shape.product());
  double sum = 0;
  ForEachIndex(shape, [&](const Dims& index) { sum += values.Get(index); });
  if (std::isfinite(sum)) return sum / count;
  ScaledSum scaled;
  ForEachIndex(shape, [&](const Dims& index) { scaled.Add(values.Get(index)); });
  return scaled.Mean(count);
}

Moments MomentsOf(const Reals& values) {
  const Dims& shape = values.view().shape;
  const auto count = static_cast<double>(shape.product());
  const double mean = MeanOf(values);
  double squares = 0;
  ForEachIndex(shape, [&](const Dims& index) {
    const double deviation = values.Get(index) - mean;
    squares += deviation * deviation;
  });
  return {.mean = mean, .variance = squares / count};
}

double EuclideanNorm(const Reals& values) {
  const Dims& shape = values.view().shape;
  double largest = 0;
  ForEachIndex(
      shape, [&](const Dims& index) { largest = std::max(largest, std::abs(values.Get(index))); });
  // Scaling by a power of two rounds nothing.
  const int exponent = std::isnormal(largest) ? std::ilogb(largest) : 0;
  double squares = 0;
  ForEachIndex(shape, [&](const Dims& index) {
    const double scaled = std::ldexp(values.Get(index), -exponent);
    squares += scaled * scaled;
  });
  return std::ldexp(std::sqrt(squares), exponent);
}

SumOfExponentials SumExponentials(const Reals& values) {
  const Dims& shape = values.view().shape;
  double largest = -std::numeric_limits<double>::infinity();
  ForEachIndex(shape, [&](const Dims& index) { largest = std::max(largest, values.Get(index)); });
  SumOfExponentials sum = {.shift = largest};
  bool met_largest = false;
  ForEachIndex(shape, [&](const Dims& index) {
    const double shifted = values.Get(index) - largest;
    if (shifted != 0 || std::exchange(met_largest, true)) sum.rest += std::exp(shifted);
  });
  return sum;
}

}  // namespace tenon::naive
