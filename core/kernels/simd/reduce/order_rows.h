// Vector loops for which a value's position in its fiber matters: searches and running totals.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_ORDER_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_ORDER_ROWS_H_

#include "core/kernels/simd/reduce/fiber_tile.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// For one dtype of lanes: f32, f64, i32 or i64.
struct OrderRows {
  // Continues a list of totals through a tile, and writes each as it was before or after its value.
  // Those of floats are f64, and those of integers have the lanes' dtype.
  using Scan = void (*)(const FiberTile& x, bool exclusive, void* totals, const FiberTile& y);

  // They lower or raise i64 totals to the position of any value that is NaN or the given one.
  Folder::Function find_first;
  Folder::Function find_last;
  Scan running_sum;
  Scan running_product;
  Scan running_log_sum;  // Of the exponentials. For floats, in tiles whose columns are the fibers.
};

const OrderRows& BestOrderRows(DType lanes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_ORDER_ROWS_H_
