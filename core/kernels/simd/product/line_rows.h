// One row of f32 times a matrix that is read where it lies, since packing it would take longer than
// the product. Each sum has the bits that a microkernel gives.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_LINE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_LINE_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/product/microkernel.h"

namespace tenon::simd {

inline constexpr int64_t kMostLineColumns = 1024;
// So many rows of a transposed matrix are read to their ends together, which the CPU can prefetch.
inline constexpr int64_t kTransposedLineColumns = 16;

// Ignores `block.b`. The matrix has a row for each depth, or if it is transposed, for each column.
void MultiplyLine(const GemmBlock& block, ConstRows matrix, bool is_transposed);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_LINE_ROWS_H_
