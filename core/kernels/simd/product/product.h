// Products of floats by packed matrices, on several threads. There is one matrix, or one for each
// group of a convolution, whose operands and results then lie side by side.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/kernels/simd/product/product_grid.h"

namespace tenon::simd {

class Product {
 public:
  // Gives `depth` columns of A from `k` on, for a cell's rows: where they lie, or copied to
  // `scratch`, whose rows have room for an overrun. Between the first block of depth and the last,
  // it may take rows that add nothing off either end of the cell.
  using Gather =
      absl::FunctionRef<ConstRows(ProductGrid::Cell& cell, int64_t k, int64_t depth, Rows scratch)>;

  Product() = default;
  Product(std::span<const PackedMatrix> matrices, int64_t rows, int threads);

  ByteCount workspace_bytes() const { return threads_ * scratch_size_ * sizeof(float); }

  void Run(Gather gather, const Destination& to, std::byte* workspace,
           const Threads& threads) const;
  // For an A that lies in memory as it is.
  void Run(ConstRows a, const Destination& to, std::byte* workspace, const Threads& threads) const;

 private:
  std::span<const PackedMatrix> matrices_;
  ProductGrid grid_;
  int64_t threads_ = 0;
  int64_t scratch_stride_ = 0;
  int64_t scratch_size_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_H_
