// Finds the NaNs and infinities in a result. An interpolation that multiplies a neighbour by a
// weight of 0 may have spread one, and then computes those elements again without such taps.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_FINITE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_FINITE_ROWS_H_

#include <cstdint>

#include "core/tensor/dtype.h"

namespace tenon::simd {

using FiniteTest = bool (*)(const void* values, int64_t count);

// Whether all are finite, for f32, f16 and bf16. Null for any other dtype.
FiniteTest FiniteTestFor(DType dtype);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_FINITE_ROWS_H_
