// The constant operand of a product of codes.
//
// Without a dot product of bytes, two neighbouring weights of one sign whose sum passes 128 could
// saturate. Trained weights rarely have such a pair. Where one does, its second weight moves to an
// extra row. So sums are exact, at a cost that depends on the weights.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_MATRIX_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_MATRIX_H_

#include <span>

#include "core/base/allocator.h"
#include "core/base/counted.h"
#include "core/kernels/simd/product/panels.h"
#include "core/kernels/simd/product/requantize_rows.h"

namespace tenon::simd {

// Element (k, n) is codes[offsets[k] + n * column_stride], less zeros[n].
struct CodeSource {
  const uint8_t* codes = nullptr;
  bool is_signed = false;
  std::span<const int64_t> offsets;
  int64_t column_stride = 0;
  std::span<const double> zeros;
};

// Of each row of u8 or i8, wrapping. Returns `sums`.
const int32_t* SumCodes(RowsOf<const uint8_t> codes, DType dtype, int64_t rows, int64_t depth,
                        int32_t* sums);

class IntegerMatrix {
 public:
  static absl::StatusOr<IntegerMatrix> Pack(const CodeSource& source,
                                            const Microkernel& microkernel,
                                            const AllocatorPtr& allocator);

  const Panels& panels() const { return panels_; }
  int64_t columns() const { return panels_.columns(); }
  bool needs_row_sums() const { return needs_row_sums_; }

  // The columns [begin, end), of which `begin` starts a panel. `a` has the microkernel's type of
  // codes. `how` and `to` start at column 0, and `sums` has room for a strip of each row.
  void Multiply(RowsOf<const uint8_t> a, int64_t rows, int64_t begin, int64_t end,
                const RowTerms& row_terms, const Requantization& how, RowsOf<std::byte> to,
                int32_t* sums) const;

 private:
  absl::Status SplitOffExtraRows();

  Panels panels_;
  bool needs_row_sums_ = false;
  Buffer weights_;
  // These two have room for a whole vector after the last column.
  CountedVector<int32_t> column_sums_;
  CountedVector<int32_t> column_zeros_;
  CountedVector<int64_t> extra_depths_;
  CountedVector<std::byte> extra_rows_;
  CountedVector<ExtraRows> extras_;  // For each panel.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_INTEGER_MATRIX_H_
