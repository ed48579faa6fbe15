// Vector loops that sum or compare along fibers. Sums are kept in 64 bits, so that they neither
// drift on a long axis nor cancel under a large mean.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_REDUCE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_REDUCE_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/reduce/fiber_tile.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// For one dtype of lanes: f32, f64, i32 or i64.
struct Folders {
  // Their totals have that dtype, and NaN wins.
  Folder min;
  Folder max;
  // Their totals are f64 or i64. For i32 there is only the first.
  Folder sum;
  Folder magnitudes;
  Folder squares;
  Folder product;
  // The rest are for floats.
  Folder peak;  // A quicker `max`, which means nothing for a fiber that holds a NaN.
  // The sum of the deviations from given f64 centres, and that of their squares.
  Folder deviations;
  Folder beside_ones;  // The sum of the values that are not 1, and the count of those that are.
};

struct ReduceRows {
  const Folders& For(DType lanes) const {
    if (lanes == DType::kF32 || lanes == DType::kF64) return lanes == DType::kF32 ? f32 : f64;
    return lanes == DType::kI32 ? i32 : i64;
  }

  Folders f32;
  Folders f64;
  Folders i32;
  Folders i64;
};

// For the best instruction set that is allowed.
const ReduceRows& BestReduceRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_REDUCE_ROWS_H_
