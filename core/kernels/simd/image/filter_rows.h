// The horizontal half of a separable resampling filter, on a row of interleaved f32 pixels.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_

#include "core/kernels/simd/image/filter_table.h"

namespace tenon::simd {

// The rows have the filter's InputFloats and OutputFloats.
using FilterColumns = void (*)(const ColumnFilter& filter, const float* in, float* out);

FilterColumns FilterColumnsFor(const ColumnFilter& filter);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_
