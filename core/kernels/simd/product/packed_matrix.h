// The constant operand of a product of floats, with its bias.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PACKED_MATRIX_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PACKED_MATRIX_H_

#include "core/base/allocator.h"
#include "core/base/counted.h"
#include "core/kernels/simd/product/epilogue.h"
#include "core/kernels/simd/product/panels.h"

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
  // The source must not be empty. Without a microkernel, it takes the narrowest format that holds
  // every weight exactly, so those that a file has as f16 or bf16 stay that size.
  static absl::StatusOr<PackedMatrix> Pack(const MatrixSource& source,
                                           const AllocatorPtr& allocator,
                                           const Microkernel* microkernel = nullptr);
  // For the caller to fill. `bias` may be null.
  static absl::StatusOr<PackedMatrix> Allocate(const Panels& layout, const float* bias,
                                               const AllocatorPtr& allocator);

  // For f32 weights that come at run time. It owns no memory, and gets its weights from Refill.
  static PackedMatrix Borrowing(int64_t depth, int64_t columns);
  // `memory` has panels().bytes(). It and the bias, which may be null, must outlast the products.
  void Refill(ConstRows weights, int64_t column_stride, const float* bias, std::byte* memory);

  const Panels& panels() const { return panels_; }
  int64_t depth() const { return panels_.depth(); }
  int64_t columns() const { return panels_.columns(); }
  int64_t block_depth() const { return panels_.block_depth(); }

  // As in Panels, with the bias and the whole epilogue. `to` starts at column `begin`. Where the
  // microkernel rounds activations, `a` holds what it made of them, and only MultiplyBlock serves.
  void MultiplyBlock(ConstRows a, int64_t rows, int64_t k, int64_t begin, int64_t end,
                     const Destination& to) const;
  void Multiply(ConstRows a, int64_t rows, int64_t begin, int64_t end, const Destination& to) const;
  void Multiply(ConstRows a, int64_t rows, const Destination& to) const {
    Multiply(a, rows, 0, columns(), to);
  }

 private:
  Panels panels_;
  const float* bias_ = nullptr;
  Buffer values_;  // The panels, and then the bias.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PACKED_MATRIX_H_
