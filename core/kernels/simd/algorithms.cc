#include "core/kernels/simd/algorithms.h"

namespace tenon::simd {

std::vector<const Algorithm*> Algorithms() { return {}; }

}  // namespace tenon::simd
