// Cuts products of one shape into tasks: blocks of rows that fit the cache, by ranges of panels. No
// sum is split between tasks, so the cut never changes a result.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_GRID_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_GRID_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/thread_pool.h"
#include "core/kernels/simd/product/panels.h"

namespace tenon::simd {

// What one operand may take of the L2 cache.
inline constexpr int64_t kL2ShareBytes = 256 << 10;

class ProductGrid {
 public:
  struct Cell {
    int64_t matrix;
    int64_t row;
    int64_t rows;
    int64_t begin;  // Of its columns. It starts a panel.
    int64_t end;
    int thread;
  };

  ProductGrid() = default;
  // Takes the cut whose busiest thread has least to do.
  ProductGrid(int64_t matrices, int64_t rows, const Panels& panels, int64_t most_rows, int threads);

  int64_t block_rows() const { return block_rows_; }  // Of the longest block.
  int64_t cell_count() const { return matrices_ * blocks_ * ranges_; }
  Cell CellAt(int64_t index) const;
  void ForEach(const Threads& threads, absl::FunctionRef<void(const Cell&)> run) const;

 private:
  int64_t matrices_ = 0;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t row_unit_ = 1;
  int64_t panel_width_ = 1;
  int64_t blocks_ = 1;
  int64_t ranges_ = 1;
  int64_t block_rows_ = 1;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PRODUCT_GRID_H_
