// Indices that come from a tensor. `core/kernels/bounds.h` checks them.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_INDICES_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_INDICES_H_

#include <cstdint>

#include "core/tensor/view.h"

namespace tenon::naive {

// The slice at an index along an axis or, for axis -1, the element at a row-major position.
View SliceOrElement(const View& view, int axis, int64_t index);

inline int64_t FromStart(int64_t index, int64_t length) {
  return index < 0 ? index + length : index;
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_INDICES_H_
