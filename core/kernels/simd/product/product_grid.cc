#include "core/kernels/simd/product/product_grid.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/product/gemm_rows.h"

namespace tenon::simd {
namespace {

// Multiplications that are worth waking a thread for. Fetching a weight counts as several.
constexpr int64_t kLeastWork = 1 << 16;
constexpr int64_t kCostOfFetching = 8;

}  // namespace

ProductGrid::ProductGrid(int64_t rows, int64_t depth, int64_t columns, int64_t most_rows,
                         int threads)
    : rows_(rows), columns_(columns) {
  const int64_t panel = BestGemmRows().panel_width;
  const int64_t work = SaturatingMul(SaturatingMul(rows + kCostOfFetching, depth), columns);
  const int64_t shares = std::clamp<int64_t>(work / kLeastWork, 1, threads);
  int64_t blocks = std::max<int64_t>(CeilDiv(rows, most_rows), 1);
  int64_t ranges = 1;
  // Threads that share rows each read all of the weights, and the other way round.
  if (blocks >= 4 * shares || rows >= columns || columns < 2 * panel * shares) {
    blocks = RoundUp(blocks, shares);
  } else if (blocks % shares != 0) {
    ranges = shares;
  }
  block_rows_ = std::max<int64_t>(CeilDiv(rows, blocks), 1);
  if (blocks > 2 * shares) block_rows_ = RoundUp(block_rows_, GemmRows::kTileRows);
  range_columns_ = RoundUp(CeilDiv(std::max<int64_t>(columns, 1), ranges), panel);
}

void ProductGrid::ForEach(const Threads& threads, absl::FunctionRef<void(const Cell&)> run) const {
  const int64_t blocks = CeilDiv(rows_, block_rows_);
  threads.ParallelFor(blocks * CeilDiv(columns_, range_columns_), [&](int64_t index, int thread) {
    const int64_t row = index % blocks * block_rows_;
    const int64_t begin = index / blocks * range_columns_;
    run({row, std::min(block_rows_, rows_ - row), begin, std::min(begin + range_columns_, columns_),
         thread});
  });
}

}  // namespace tenon::simd
