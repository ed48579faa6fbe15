// Cuts a product into tasks: blocks of rows that fit the L2 cache, by ranges of columns. No sum is
// split between tasks, so the cut never changes a result.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_GRID_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_GRID_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/thread_pool.h"

namespace tenon::simd {

class ProductGrid {
 public:
  struct Cell {
    int64_t row;
    int64_t rows;
    int64_t begin;  // Of its columns. It starts a panel.
    int64_t end;
    int thread;
  };

  ProductGrid() = default;
  ProductGrid(int64_t rows, int64_t depth, int64_t columns, int64_t most_rows, int threads);

  int64_t block_rows() const { return block_rows_; }
  void ForEach(const Threads& threads, absl::FunctionRef<void(const Cell&)> run) const;

 private:
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t block_rows_ = 1;
  int64_t range_columns_ = 1;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_GRID_H_
