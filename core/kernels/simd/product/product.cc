#include "core/kernels/simd/product/product.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/product/copy_rows.h"

namespace tenon::simd {
namespace {

// Weights that stay in the cache cost nothing to read again, so the rows may stream past them.
int64_t MostRows(const Panels& panels) { return panels.bytes() <= kL2ShareBytes ? 48 : 264; }

}  // namespace

Product::Product(std::span<const PackedMatrix> matrices, int64_t rows, int threads)
    : matrices_(matrices),
      grid_(std::ssize(matrices), rows, matrices[0].panels(), MostRows(matrices[0].panels()),
            threads),
      threads_(threads),
      scratch_stride_(matrices[0].block_depth() + CopyRows::kOverrun),
      scratch_size_(grid_.block_rows() * scratch_stride_) {}

void Product::Run(Gather gather, const Destination& to, std::byte* workspace,
                  const Threads& threads) const {
  grid_.ForEach(threads, [&](const ProductGrid::Cell& cell) {
    const PackedMatrix& matrix = matrices_[cell.matrix];
    const Rows scratch = {reinterpret_cast<float*>(workspace) + cell.thread * scratch_size_,
                          scratch_stride_};
    for (int64_t k = 0; k < matrix.depth(); k += matrix.block_depth()) {
      if (k != 0 && Interrupted()) return;
      const int64_t depth = matrix.panels().DepthAt(k);
      ProductGrid::Cell live = cell;
      ConstRows a = gather(live, k, depth, scratch);
      if (live.rows == 0) continue;
      if (const auto round = matrix.panels().microkernel().round; round != nullptr) {
        // In place, if the rows were gathered: bf16 is written behind what is still to be read.
        round(a, {reinterpret_cast<std::byte*>(scratch.data), scratch.AsBytes().stride}, live.rows,
              depth);
        a = {scratch.data, scratch.stride};
      }
      matrix.MultiplyBlock(a, live.rows, k, cell.begin, cell.end,
                           to.At(live.row, cell.matrix * matrix.columns() + cell.begin));
    }
  });
}

void Product::Run(ConstRows a, const Destination& to, std::byte* workspace,
                  const Threads& threads) const {
  // Rows that lie a multiple of 2 KB apart crowd into few of the cache's sets. The widest panels
  // read them too seldom for that to matter.
  const bool crowded = a.stride % 512 == 0 && matrices_[0].columns() >= 128 &&
                       matrices_[0].panels().WidthAt(0) < Microkernel::kMaxPanelWidth &&
                       grid_.block_rows() > 16;
  const auto gather = [&](const ProductGrid::Cell& cell, int64_t k, int64_t depth, Rows scratch) {
    const ConstRows rows = a.At(cell.row, cell.matrix * matrices_[0].depth() + k);
    // Whole steps of the copy do not overrun.
    if (!crowded || depth % CopyRows::kOverrun != 0) return rows;
    BestCopyRows().floats(rows, scratch, cell.rows, depth);
    return ConstRows{scratch.data, scratch.stride};
  };
  Run(gather, to, workspace, threads);
}

}  // namespace tenon::simd
