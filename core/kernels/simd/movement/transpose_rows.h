// Transposes a plane of elements of 1, 2, 4 or 8 bytes.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_TRANSPOSE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_TRANSPOSE_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/simd/movement/plane_copy.h"

namespace tenon::simd {

// The least that both sides must span.
inline constexpr int64_t kTransposedBytes = 16;

// The source is dense along `down`, and the destination along `across`.
void Transpose(const std::byte* from, std::byte* to, PlaneAxis down, PlaneAxis across,
               int64_t size);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_TRANSPOSE_ROWS_H_
