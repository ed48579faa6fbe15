// The vector loops that gather a product's left operand.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_COPY_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_COPY_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

struct CopyRows {
  // How far each may read and write past the end of a row, in floats and in codes.
  static constexpr int64_t kOverrun = 16;
  static constexpr int64_t kCodeOverrun = 64;

  void (*floats)(ConstRows from, Rows to, int64_t rows, int64_t columns);
  // Each row from its own offset, or zeros if that is negative.
  void (*picked)(const float* from, const int32_t* offsets, Rows to, int64_t rows, int64_t columns);
  // Each column times its factor.
  void (*scaled)(ConstRows from, const float* factors, Rows to, int64_t rows, int64_t columns);
  // A flip of the top bit turns u8 into the i8 that is 128 less, and back.
  void (*codes)(RowsOf<const uint8_t> from, bool flips, RowsOf<uint8_t> to, int64_t rows,
                int64_t columns);
  // Makes each row of a panel from four rows of codes.
  void (*quads)(RowsOf<const uint8_t> from, RowsOf<uint8_t> to, int64_t rows, int64_t columns);
  // Moves the second code of each pair to the same place in `seconds`, and leaves zeros.
  void (*split_pairs)(uint16_t* pairs, uint16_t* seconds, int64_t count);
};

// For the best instruction set that is allowed.
const CopyRows& BestCopyRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_COPY_ROWS_H_
