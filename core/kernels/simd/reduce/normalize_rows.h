// Vector loops that map each element by what is known of its fiber, or of its neighbours.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_NORMALIZE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_NORMALIZE_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/reduce/fiber_tile.h"
#include "core/ops/nn/standardization.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// The lists, in this order, of the map (x * prescale + shift) * factor + rest. In two steps, a mean
// that the lanes cannot hold is taken off without loss, and nothing overflows on the way.
enum AffineList { kPrescale, kShift, kFactor, kRest, kAffineLists };

// For one dtype of lanes, f32 or f64. The lists have that dtype.
struct NormalizeRows {
  // exp(x - peak).
  void (*exponentials)(const FiberTile& x, const void* peaks, const FiberTile& y);
  // The affine map, times the scale and plus the bias where they have data. x may be y.
  void (*normalize)(const FiberTile& x, const void* affine, const FiberTile& scale,
                    const FiberTile& bias, const FiberTile& y);
  // LRN of the elements [begin, end) of `size`, whose channels lie `spacing` apart.
  void (*local_response)(const LrnParams& params, const void* x, int64_t size, int64_t spacing,
                         int64_t begin, int64_t end, void* y);
};

const NormalizeRows& BestNormalizeRows(DType lanes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_NORMALIZE_ROWS_H_
