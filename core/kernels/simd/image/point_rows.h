// The ways to get a span's points. Each sets at least the first `count`, up to kSpanPoints.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_POINT_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_POINT_ROWS_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/image/sampler_stages.h"

namespace tenon::simd {

// From a row of a map. The strides count elements: from point to point, and from x to y.
void ReadPoints(const float* map, int64_t point_stride, int64_t coordinate_stride, int count,
                Points& points);

// From output pixels, starting at (column, row), through a row-major 3x3 matrix. The affine one
// ignores the last row. The arithmetic is the warps' definition, to the bit, for columns up to
// 2^24.
void AffinePoints(const std::array<float, 9>& matrix, int64_t column, int64_t row, int count,
                  Points& points);
void PerspectivePoints(const std::array<float, 9>& matrix, int64_t column, int64_t row, int count,
                       Points& points);

// Turns GridSample's coordinates, from -1 to 1, into pixels.
void DenormalizePoints(int64_t width, int64_t height, bool align_corners, int count,
                       Points& points);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_POINT_ROWS_H_
