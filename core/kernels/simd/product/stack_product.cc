#include "core/kernels/simd/product/stack_product.h"

#include <algorithm>
#include <optional>

#include "core/base/interrupt.h"
#include "core/kernels/simd/movement/plane_copy.h"
#include "core/kernels/simd/product/line_rows.h"
#include "core/kernels/simd/product/wide_rows.h"

namespace tenon::simd {
namespace {

// Each block of rows packs all the panels again.
constexpr int64_t kMostRows = 384;

std::optional<Layout> AsOneMatrix(const Layout& stack) {
  if (!stack.present()) return stack;
  return stack.Reshaped({stack.shape.slice(0, stack.rank() - 1).product(), stack.shape.back()});
}

bool RepeatsOneMatrix(const Layout& stack) {
  for (int axis = 0; axis < stack.rank() - 2; ++axis) {
    if (stack.shape[axis] != 1 && stack.strides[axis] != 0) return false;
  }
  return true;
}

}  // namespace

StackProduct::StackProduct(const Layout& a, const Layout& b, const Layout& addend, int threads)
    : a_{a}, b_{b}, addend_{addend}, threads_(threads) {
  // Matrices that share their right operand are one tall one.
  const std::optional<Layout> tall = AsOneMatrix(a);
  const std::optional<Layout> tall_addend = AsOneMatrix(addend);
  if (RepeatsOneMatrix(b) && tall && tall_addend) {
    a_ = {*tall};
    addend_ = {*tall_addend};
  }
  panels_ = Panels(FindMicrokernel(WeightFormat::kF32), b_.rows(), b_.columns(),
                   Panels::BlockDepthFor(b_.rows()));
  grid_ = ProductGrid(a_.count(), a_.rows(), panels_, kMostRows, threads);
  panel_bytes_ = panels_.block_depth() * panels_.WidthAt(0) * static_cast<int64_t>(SizeOf(a.dtype));
}

template <typename T, typename Multiply>
void StackProduct::ForEachPanel(const void* b, std::byte* workspace, const Threads& threads,
                                const Multiply& multiply) const {
  constexpr int64_t kSize = sizeof(T);
  const int64_t step = b_.column_stride();
  grid_.ForEach(threads, [&](const ProductGrid::Cell& cell) {
    std::byte* panel = workspace + cell.thread * panel_bytes_;
    const RowsOf<const T> matrix = b_.At<T>(b, cell.matrix);
    InterruptPoller poller;
    for (int64_t k = 0; k < panels_.depth(); k += panels_.block_depth()) {
      const int64_t depth = panels_.DepthAt(k);
      for (int64_t column = cell.begin; column < cell.end; column += panels_.WidthAt(column)) {
        if (poller.Interrupted(cell.rows * depth)) return;
        const int64_t width = panels_.WidthAt(column);
        const int64_t columns = std::min(width, cell.end - column);
        if (columns < width) std::fill_n(panel, depth * width * kSize, std::byte{0});
        CopyPlane(matrix.At(k, column * step).AsBytes().data, panel,
                  {depth, matrix.stride * kSize, width * kSize}, {columns, step * kSize, kSize},
                  kSize);
        multiply(cell, k, column, columns, panel);
      }
    }
  });
}

void StackProduct::RunLines(const Operands& operands, const Destination& to,
                            const Threads& threads) const {
  const int64_t step = b_.column_stride();
  const int64_t width = step == 1 ? kMostLineColumns : kTransposedLineColumns;
  grid_.ForEach(threads, [&](const ProductGrid::Cell& cell) {
    const ConstRows a = a_.At<float>(operands.a, cell.matrix);
    const ConstRows b = b_.At<float>(operands.b, cell.matrix);
    const ConstRows addend = addend_.At<float>(operands.addend, cell.matrix);
    InterruptPoller poller;
    for (int64_t column = cell.begin; column < cell.end; column += width) {
      const Destination part = to.At(cell.matrix, column);
      const int64_t columns = std::min(width, cell.end - column);
      for (int64_t k = 0; k < panels_.depth(); k += panels_.block_depth()) {
        if (poller.Interrupted(columns * panels_.block_depth())) return;
        GemmBlock block = panels_.BlockAt(part.Operands(a.At(0, k), 1, addend.At(0, column)), k);
        block.columns = columns;
        MultiplyLine(block, {b.At(k, column * step).data, step == 1 ? b.stride : step}, step != 1);
      }
      part.Finish(1, columns);
    }
  });
}

void StackProduct::Run(const Operands& operands, const Destination& to, std::byte* workspace,
                       const Threads& threads) const {
  if (a_.rows() == 1 && (b_.column_stride() == 1 || b_.layout.strides[b_.layout.rank() - 2] == 1))
    return RunLines(operands, to, threads);
  ForEachPanel<float>(
      operands.b, workspace, threads,
      [&](const ProductGrid::Cell& cell, int64_t k, int64_t column, int64_t columns,
          std::byte* panel) {
        const Destination part = to.At(cell.matrix * a_.rows() + cell.row, column);
        const GemmBlock block =
            part.Operands(a_.At<float>(operands.a, cell.matrix).At(cell.row, k), cell.rows,
                          addend_.At<float>(operands.addend, cell.matrix).At(cell.row, column));
        panels_.WithOnly(k, column, panel)
            .MultiplyBlock(block, k, column, column + columns,
                           [&](int64_t, int64_t) { part.Finish(cell.rows, columns); });
      });
}

template <typename T>
void StackProduct::RunWide(const Operands& operands, void* to, std::byte* workspace,
                           const Threads& threads) const {
  const RowsOf<T> results = {static_cast<T*>(to), b_.columns()};
  ForEachPanel<T>(operands.b, workspace, threads,
                  [&](const ProductGrid::Cell& cell, int64_t k, int64_t column, int64_t columns,
                      std::byte* panel) {
                    const RowsOf<T> c = results.At(cell.matrix * a_.rows() + cell.row, column);
                    const RowsOf<const T> addend = addend_.At<T>(operands.addend, cell.matrix);
                    MultiplyWide(
                        a_.layout.dtype,
                        {.rows = cell.rows,
                         .columns = columns,
                         .depth = panels_.DepthAt(k),
                         .a = a_.At<T>(operands.a, cell.matrix).At(cell.row, k).AsBytes(),
                         .b = {panel, panels_.WidthAt(column) * int64_t{sizeof(T)}},
                         .start = k == 0 ? addend.At(cell.row, column).AsBytes() : c.AsBytes(),
                         .c = {reinterpret_cast<std::byte*>(c.data), c.AsBytes().stride}});
                  });
}

void StackProduct::Run(const Operands& operands, void* to, std::byte* workspace,
                       const Threads& threads) const {
  if (a_.layout.dtype == DType::kF32)
    return Run(operands, Destination{{static_cast<float*>(to), b_.columns()}}, workspace, threads);
  SizeOf(a_.layout.dtype) == 4 ? RunWide<uint32_t>(operands, to, workspace, threads)
                               : RunWide<uint64_t>(operands, to, workspace, threads);
}

}  // namespace tenon::simd
