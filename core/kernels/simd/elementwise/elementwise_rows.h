// The vector loops of f32 elementwise operators, for the best instruction set that is allowed.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ELEMENTWISE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ELEMENTWISE_ROWS_H_

#include "core/kernels/simd/elementwise/row_map.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon::simd {

// Null for a kind that has none. A unary row's coefficients are alpha and beta.
RowFunction UnaryRow(UnaryKind kind);
RowFunction BinaryRow(BinaryKind kind);

struct OtherRows {
  RowFunction clip;          // The coefficients are the two bounds.
  RowFunction where;         // Input 0 is bool.
  RowFunction weighted_sum;  // c0 * input 0 + c1 * input 1 + c2.
};

OtherRows OtherElementwiseRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ELEMENTWISE_ROWS_H_
