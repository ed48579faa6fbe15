// An f32 product by a packed matrix, on several threads.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_H_

#include "absl/functional/function_ref.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/kernels/simd/product/product_grid.h"

namespace tenon::simd {

class Product {
 public:
  // Gives `depth` columns of A from `k` on, for some rows: where they lie, or copied to `scratch`,
  // whose rows have room for an overrun.
  using Gather = absl::FunctionRef<ConstRows(int64_t row, int64_t rows, int64_t k, int64_t depth,
                                             Rows scratch)>;

  Product() = default;
  Product(const PackedMatrix& matrix, int64_t rows, int threads);

  size_t workspace_bytes() const { return threads_ * scratch_size_ * sizeof(float); }

  // The matrix has the shape of the one that it was made for.
  void Run(const PackedMatrix& matrix, Gather gather, const Destination& to, std::byte* workspace,
           const Threads& threads) const;
  // For an A that lies in memory as it is.
  void Run(const PackedMatrix& matrix, ConstRows a, const Destination& to, std::byte* workspace,
           const Threads& threads) const;

 private:
  ProductGrid grid_;
  int64_t threads_ = 0;
  int64_t scratch_stride_ = 0;
  int64_t scratch_size_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_H_
