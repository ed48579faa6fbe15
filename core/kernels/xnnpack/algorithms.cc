#include "core/kernels/xnnpack/algorithms.h"

namespace tenon::xnnpack {

std::vector<const Algorithm*> Algorithms() { return {}; }

}  // namespace tenon::xnnpack
