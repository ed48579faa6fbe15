// The constant operand of an f32 product, laid out in the order in which it is read: blocks of
// depth, each cut into panels. A block of one panel fits the L1 cache.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PACKED_MATRIX_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PACKED_MATRIX_H_

#include <span>

#include "core/base/allocator.h"
#include "core/base/counted.h"
#include "core/kernels/simd/product/epilogue.h"

namespace tenon::simd {

// Element (k, n) is data[offsets[k] + n * column_stride].
struct MatrixSource {
  // Rows that are evenly spaced.
  static MatrixSource Strided(const float* data, int64_t depth, int64_t row_stride, int64_t columns,
                              int64_t column_stride);
  // Of dense weights (columns, channels, taps...). Depth runs over taps, and within them channels.
  static MatrixSource OfFilters(const float* data, int64_t columns, int64_t channels, int64_t taps);

  const float* data = nullptr;
  CountedVector<int64_t> offsets;
  int64_t columns = 0;
  int64_t column_stride = 0;
  const float* bias = nullptr;  // May be null.
};

class PackedMatrix {
 public:
  // The source must not be empty.
  static absl::StatusOr<PackedMatrix> Pack(const MatrixSource& source,
                                           const AllocatorPtr& allocator);

  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }
  // Of every block but the last. It depends on the depth and the instruction set alone.
  int64_t block_depth() const { return block_depth_; }

  // Adds the block that starts at `k`, in the columns [begin, end); `begin` starts a panel. The
  // first block starts from the bias, and the last one finishes the result. `a` starts at `k`, and
  // `to` at column 0.
  void MultiplyBlock(ConstRows a, int64_t rows, int64_t k, int64_t begin, int64_t end,
                     const Destination& to) const;
  // All blocks of the panel that starts at a column, with its padding. `to` starts there too.
  void MultiplyPanel(ConstRows a, int64_t rows, int64_t column, const Destination& to) const;
  // All of it, on this thread.
  void Multiply(ConstRows a, int64_t rows, const Destination& to) const;

 private:
  float* Panel(int64_t k, int64_t column) const;

  const GemmRows* functions_ = nullptr;
  int64_t depth_ = 0;
  int64_t columns_ = 0;
  int64_t padded_columns_ = 0;
  int64_t block_depth_ = 0;
  Buffer values_;  // The bias, and then the blocks.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PACKED_MATRIX_H_
