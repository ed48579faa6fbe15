// For kernels that take an image either planar or channels-last, and keep it so.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_CONV_LAYOUT_H_
#define TENON_CORE_KERNELS_SIMD_CONV_CONV_LAYOUT_H_

#include "core/tensor/layout.h"

namespace tenon::simd {

inline bool IsChannelsLast(const Layout& image) {
  return image.shape[1] > 1 && image.strides[1] == 1;
}

// A compact layout of the same kind.
inline Layout InOrderOfImage(const Layout& image, const Dims& shape) {
  return IsChannelsLast(image) ? Layout::ChannelsLast(image.dtype, shape)
                               : Layout::Dense(image.dtype, shape);
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_CONV_LAYOUT_H_
