// Summaries of all of a view's elements, in f64 and without cancellation or overflow.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_STATISTICS_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_STATISTICS_H_

#include "core/kernels/naive/common/elements.h"

namespace tenon::naive {

// Also of f64 values whose sum overflows.
double MeanOf(const Reals& values);

struct Moments {
  double mean = 0;
  double variance = 0;  // Of the population.
};

// Two passes, so that a large mean does not swamp the variance.
Moments MomentsOf(const Reals& values);

double EuclideanNorm(const Reals& values);

// sum(exp(x)) = exp(shift) * (1 + rest), where no term overflows. The 1 is the largest term, and
// is kept apart because it would swamp a small rest.
struct SumOfExponentials {
  double shift = 0;
  double rest = 0;
};

SumOfExponentials SumExponentials(const Reals& values);

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_STATISTICS_H_
