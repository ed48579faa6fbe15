// The vector loop that turns sums of products of codes into results.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_REQUANTIZE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_REQUANTIZE_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/common/rows.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// Each array has a value for each column, and room for a whole vector.
struct Requantization {
  Requantization At(int64_t column) const {
    return {dtype, sum_bias + column, scale + column, real_bias + column, zero};
  }

  // i32 takes the sum as it is. f32 takes (sum + sum_bias) * scale * the row's scale + real_bias.
  // Codes take that rounded, plus `zero`.
  DType dtype = DType::kI32;
  const float* sum_bias = nullptr;  // As an i32 it could overflow with the sum.
  const float* scale = nullptr;
  const float* real_bias = nullptr;
  float zero = 0;
};

// A value for each row, or with a stride of 0 for all.
struct RowTerms {
  ConstRows scales;
  RowsOf<const int32_t> zeros;
  const int32_t* sums = nullptr;  // Of each row's codes. Null where B's zero points are all 0.
};

// Sums of products of codes whose zero points are still in them. Rows are readable up to a whole
// vector.
struct RawSums {
  RowsOf<const int32_t> sums;
  int64_t rows = 0;
  int64_t columns = 0;
  const int32_t* column_sums = nullptr;   // Of B less its zero points.
  const int32_t* column_zeros = nullptr;  // Read only with the rows' sums.
  RowTerms row_terms;
};

// The stride of `to` counts bytes.
void Requantize(const RawSums& sums, const Requantization& how, RowsOf<std::byte> to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_REQUANTIZE_ROWS_H_
