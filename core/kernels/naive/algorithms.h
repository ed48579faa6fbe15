// The one list of this backend's algorithms. It feeds selection, tests and benchmarks.
#ifndef TENON_CORE_KERNELS_NAIVE_ALGORITHMS_H_
#define TENON_CORE_KERNELS_NAIVE_ALGORITHMS_H_

#include <vector>

#include "core/kernels/algorithm.h"

namespace tenon::naive {

// For each operator, in order of preference.
std::vector<const Algorithm*> Algorithms();

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_ALGORITHMS_H_
