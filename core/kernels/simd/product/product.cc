#include "core/kernels/simd/product/product.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

// In floats.
constexpr int64_t kL1Share = 5 << 10;
constexpr int64_t kL2Share = 64 << 10;

int64_t MostRows(const PackedMatrix& matrix) {
  // Weights that stay in L1 cost nothing to read again, so the rows may stream past them.
  if (matrix.depth() * matrix.columns() <= kL1Share) return 4 * GemmRows::kTileRows;
  if (matrix.depth() * matrix.columns() <= kL2Share) return 8 * GemmRows::kTileRows;
  return std::min<int64_t>(kL2Share / matrix.block_depth(), 264);
}

}  // namespace

Product::Product(const PackedMatrix& matrix, int64_t rows, int threads)
    : grid_(rows, matrix.depth(), matrix.columns(), MostRows(matrix), threads),
      threads_(threads),
      scratch_stride_(matrix.block_depth() + GemmRows::kOverrun),
      scratch_size_(grid_.block_rows() * scratch_stride_) {}

void Product::Run(const PackedMatrix& matrix, Gather gather, const Destination& to,
                  std::byte* workspace, const Threads& threads) const {
  grid_.ForEach(threads, [&](const ProductGrid::Cell& cell) {
    const Rows scratch = {reinterpret_cast<float*>(workspace) + cell.thread * scratch_size_,
                          scratch_stride_};
    for (int64_t k = 0; k < matrix.depth(); k += matrix.block_depth()) {
      if (k != 0 && Interrupted()) return;
      const ConstRows a = gather(cell.row, cell.rows, k,
                                 std::min(matrix.block_depth(), matrix.depth() - k), scratch);
      matrix.MultiplyBlock(a, cell.rows, k, cell.begin, cell.end, to.At(cell.row, 0));
    }
  });
}

void Product::Run(const PackedMatrix& matrix, ConstRows a, const Destination& to,
                  std::byte* workspace, const Threads& threads) const {
  // Rows that lie a multiple of 2 KB apart crowd into few of the cache's sets.
  const bool crowded = a.stride % 512 == 0 && matrix.columns() >= 128 && grid_.block_rows() > 16;
  const auto gather = [&](int64_t row, int64_t rows, int64_t k, int64_t depth, Rows scratch) {
    // Whole steps of the copy do not overrun.
    if (!crowded || depth % GemmRows::kOverrun != 0) return a.At(row, k);
    BestGemmRows().copy(a.At(row, k), scratch, rows, depth);
    return ConstRows{scratch.data, scratch.stride};
  };
  Run(matrix, gather, to, workspace, threads);
}

}  // namespace tenon::simd
