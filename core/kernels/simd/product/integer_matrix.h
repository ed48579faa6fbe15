// The constant operand of a product of codes, in pieces of panels that fit the L1 cache.
//
// Two neighbouring weights of one sign whose sum passes 128 could saturate the byte instructions.
// Trained weights rarely have such a pair. Where one does, its second weight moves to an extra row,
// which meets the same codes again. So sums are exact, at a cost that depends on the weights.
// VNNI does not saturate, and needs no extra rows.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_MATRIX_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_MATRIX_H_

#include <span>

#include "core/base/allocator.h"
#include "core/base/counted.h"
#include "core/kernels/simd/product/integer_rows.h"

namespace tenon::simd {

class IntegerMatrix {
 public:
  // Element (k, n) is codes[offsets[k] + n * column_stride], less zeros[n].
  static absl::StatusOr<IntegerMatrix> Pack(const uint8_t* codes, bool is_signed,
                                            std::span<const int64_t> offsets, int64_t column_stride,
                                            std::span<const double> zeros,
                                            const AllocatorPtr& allocator);

  int64_t columns() const { return columns_; }
  bool needs_row_sums() const { return needs_row_sums_; }
  // The most rows that should be multiplied at once.
  int64_t MostRows() const;

  // The columns [begin, end), of which `begin` starts a panel. Each row of `a` must be readable up
  // to a whole quad. `how` and `to` start at column 0, and `sums` has room for a panel of them.
  void Multiply(RowsOf<const uint8_t> a, int64_t rows, int64_t begin, int64_t end,
                const RowTerms& row_terms, const Requantization& how, RowsOf<std::byte> to,
                int32_t* sums) const;

 private:
  int64_t quads_ = 0;
  int64_t piece_quads_ = 0;
  int64_t columns_ = 0;
  bool needs_row_sums_ = false;
  CountedVector<uint8_t> moves_;
  CountedVector<int64_t> rows_before_;  // For each piece, and one past the last.
  Buffer terms_;                        // Each column's sum, and then each one's zero point.
  Buffer weights_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_MATRIX_H_
