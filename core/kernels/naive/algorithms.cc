#include "core/kernels/naive/algorithms.h"

namespace tenon::naive {

std::vector<const Algorithm*> Algorithms() { return {}; }

}  // namespace tenon::naive
