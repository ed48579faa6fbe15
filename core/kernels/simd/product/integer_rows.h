// The vector loops of products of codes: unsigned bytes of A times signed bytes of B.
//
// A panel is as wide as GemmRows'. Each of its rows holds a quad of four depths for each column.
// x86 without VNNI sums each half of a quad in 16 bits, with saturation. So the weights of a row
// must be small enough for that never to happen; IntegerMatrix sees to it.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_ROWS_H_

#include <cstdint>
#include <span>

#include "core/kernels/simd/product/gemm_rows.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

// How sums become results. Each array has a value for each column, and room for a whole panel.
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

struct IntegerPanel {
  RowsOf<const uint8_t> a;
  int64_t rows = 0;
  const int8_t* weights = nullptr;
  // After each row of weights, how far to move along A: by a quad, or not at all.
  std::span<const uint8_t> moves;
  bool adds = false;        // To `sums`, instead of setting them.
  int32_t* sums = nullptr;  // A panel's width for each row.
};

struct IntegerRows {
  bool saturates;  // Whether `multiply` needs such small weights.
  // Copies codes, and makes signed ones unsigned by adding 128. It overruns rows by up to 32.
  void (*copy)(RowsOf<const uint8_t> codes, bool is_signed, RowsOf<uint8_t> to, int64_t rows,
               int64_t columns);
  // Prefetches what follows the weights.
  void (*multiply)(const IntegerPanel& panel);
  // Takes the zero points out of a panel of sums, and stores the results. `column_sums` are those
  // of B less its zero points. The stride of `to` counts bytes.
  void (*store)(const int32_t* sums, int64_t rows, int64_t columns, const int32_t* column_sums,
                const int32_t* column_zeros, const RowTerms& row_terms, const Requantization& how,
                RowsOf<std::byte> to);

  // For depthwise convolution. A panel's width of each pixel's codes, less their zero point.
  void (*to_floats)(RowsOf<const uint8_t> codes, int64_t pixels, bool is_signed, int zero,
                    float* to);
  // A panel of sums that are whole floats, to codes.
  void (*store_floats)(const float* sums, int64_t rows, int64_t columns, float scale,
                       const Requantization& how, RowsOf<std::byte> to);
};

// For the best instruction set that is allowed.
const IntegerRows& BestIntegerRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_ROWS_H_
