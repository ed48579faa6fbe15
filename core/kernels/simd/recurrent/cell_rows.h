// The vector loops by which gates update a state. A result may be one of the operands.
#ifndef TENON_CORE_KERNELS_SIMD_RECURRENT_CELL_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_RECURRENT_CELL_ROWS_H_

#include <cstdint>

namespace tenon::simd {

struct CellRows {
  void (*multiply)(const float* a, const float* b, float* result, int64_t count);
  // a * b + c
  void (*multiply_add)(const float* a, const float* b, const float* c, float* result,
                       int64_t count);
  // (1 - gate) * closed + gate * open
  void (*blend)(const float* gate, const float* closed, const float* open, float* result,
                int64_t count);
};

// For the best instruction set that is allowed.
const CellRows& BestCellRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_RECURRENT_CELL_ROWS_H_
