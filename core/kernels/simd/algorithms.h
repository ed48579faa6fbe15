// The one list of this backend's algorithms. It feeds selection, tests and benchmarks.
#ifndef TENON_CORE_KERNELS_SIMD_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_ALGORITHMS_H_

#include <vector>

#include "core/kernels/algorithm.h"

namespace tenon::simd {

// For each operator, in order of preference.
std::vector<const Algorithm*> Algorithms();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ALGORITHMS_H_
