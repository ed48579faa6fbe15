// The vertical half of every separable filter: a weighted sum of rows, in f32. With one row it is
// also how rows are converted to and from f32.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_BLEND_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_BLEND_ROWS_H_

#include <cstdint>

#include "core/tensor/dtype.h"

namespace tenon::simd {

inline constexpr DTypeSet kBlendDTypes = {DType::kF32, DType::kF16, DType::kU8, DType::kI8,
                                          DType::kU16};

// Touches exactly `count` elements of each row. Integers round half away from zero and saturate.
using BlendRows = void (*)(const void* const* rows, const float* weights, int64_t taps,
                           int64_t count, void* out);

BlendRows BlendToFloats(DType rows);
BlendRows BlendFromFloats(DType out);

inline void ConvertRow(BlendRows blend, const void* row, int64_t count, void* out) {
  const float one = 1;
  blend(&row, &one, 1, count, out);
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_BLEND_ROWS_H_
