// What the pooling kernels share.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_POOL_WINDOW_H_
#define TENON_CORE_KERNELS_SIMD_CONV_POOL_WINDOW_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/ops/nn/pool.h"

namespace tenon::simd {

// The taps of a window that lie on the input, along one axis.
struct Cover {
  int64_t first = 0;  // The coordinate of the first.
  int64_t taps = 0;
  float counted = 0;  // What an average divides by.
};

// For each position along an axis.
CountedVector<Cover> CoversOf(const Window& window, int axis, bool counts_padding);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_POOL_WINDOW_H_
