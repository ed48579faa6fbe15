// Checks the positions and lengths that arrive as data, before a kernel relies on them.
#ifndef TENON_CORE_KERNELS_BOUNDS_H_
#define TENON_CORE_KERNELS_BOUNDS_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/algorithm.h"

namespace tenon {

// Refuses an integer input with a value outside [least, most]. Passes one that is absent.
absl::Status CheckValues(const KernelArgs& args, size_t input, int64_t least, int64_t most);

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_BOUNDS_H_
