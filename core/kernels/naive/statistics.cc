#include "core/kernels/naive/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tenon::naive {

Moments MomentsOf(const Reals& values) {
  const Dims& shape = values.view().shape;
  const auto count = static_cast<double>(shape.product());
  double sum = 0;
  ForEachIndex(shape, [&](const Dims& index) { sum += values.Get(index); });
  const double mean = sum / count;
  double squares = 0;
  ForEachIndex(shape, [&](const Dims& index) {
    const double deviation = values.Get(index) - mean;
    squares += deviation * deviation;
  });
  return {.mean = mean, .variance = squares / count};
}

SumOfExponentials SumExponentials(const Reals& values) {
  const Dims& shape = values.view().shape;
  double largest = -std::numeric_limits<double>::infinity();
  ForEachIndex(shape, [&](const Dims& index) { largest = std::max(largest, values.Get(index)); });
  SumOfExponentials sum = {.shift = largest};
  ForEachIndex(shape,
               [&](const Dims& index) { sum.scaled_sum += std::exp(values.Get(index) - largest); });
  return sum;
}

}  // namespace tenon::naive
