// The horizontal half of a separable resampling filter, on a row of interleaved f32 pixels.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_

#include <array>

#include "core/kernels/simd/image/filter_table.h"

namespace tenon::simd {

// The rows have the filter's InputFloats and OutputFloats.
using FilterColumns = void (*)(const ColumnFilter& filter, const float* in, float* out);

FilterColumns FilterColumnsFor(const ColumnFilter& filter);

// Two taps each way, straight from two source rows of `count` floats, for pixels of three or four
// channels. It touches nothing outside those rows and the result's `width` pixels.
void FilterSquares(const ColumnFilter& filter, const std::array<const float*, 2>& rows,
                   const std::array<float, 2>& weights, int64_t count, int64_t width, float* out);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_
