// Copies of one or two axes, on the calling thread. Sizes and strides count bytes.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_PLANE_COPY_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_PLANE_COPY_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

// One evenly spaced run of elements.
void CopyRun(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
             int64_t count, int64_t size);

// Up to here, calling memcpy for each row takes longer than the copy.
inline constexpr int64_t kShortRowBytes = 256;

struct PlaneAxis {
  int64_t length;
  int64_t from_stride;
  int64_t to_stride;
};

// It is fastest if the source is dense along `down`, and the destination along `across`.
void CopyPlane(const std::byte* from, std::byte* to, PlaneAxis down, PlaneAxis across,
               int64_t size);

// A matrix of any strides, which count elements, into dense rows.
void CopyMatrix(ConstRows from, int64_t column_stride, Rows to, int64_t rows, int64_t columns);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_PLANE_COPY_H_
