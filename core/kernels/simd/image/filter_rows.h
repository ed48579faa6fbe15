// The horizontal half of a separable resampling filter, on a row of interleaved f32 pixels.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/image/filter_table.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// The addresses of two f32 source rows, or zeros. They are prefetched, so that memory is busy while
// a row in the cache is filtered.
using NextRows = std::array<uintptr_t, 2>;

// The rows have the filter's InputFloats and OutputFloats.
using FilterColumns = void (*)(const ColumnFilter& filter, const float* in, NextRows next,
                               float* out);

FilterColumns FilterColumnsFor(const ColumnFilter& filter);

// The two source rows that a row of the result lies between.
struct SquareRows {
  std::array<const void*, 2> pixels;
  std::array<float, 2> weights;
  int64_t count;  // Of each row's elements.
};

// Two taps each way, straight from the source, for pixels of three or four channels. It touches
// nothing outside the rows and the result's `width` pixels.
using FilterSquares = void (*)(const ColumnFilter& filter, const SquareRows& rows, NextRows next,
                               int64_t width, float* out);

// Null unless the source is f32 or, beyond SSE2, u8.
FilterSquares FilterSquaresFor(DType dtype);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_ROWS_H_
