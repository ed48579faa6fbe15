// The right operand of a product in the order in which a microkernel reads it: blocks of depth,
// each cut into panels. This is the one blocked driver. It owns no memory, so it serves weights
// that are packed at load and operands that are packed on each run.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_PANELS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_PANELS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/kernels/simd/product/microkernel.h"

namespace tenon::simd {

class Panels {
 public:
  // A sum of floats is a sum of its blocks' sums, so this is the same on every CPU. Blocks of 256
  // are no faster, and round a third more.
  static constexpr int64_t kMaxBlockDepth = 128;
  // Results are handed over in strips of about this many columns, while they are in the cache.
  static constexpr int64_t kStripColumns = Microkernel::kMaxPanelWidth;

  using FinishStrip = absl::FunctionRef<void(int64_t column, int64_t columns)>;

  // Blocks of nearly equal depth, and of as many steps as kMaxBlockDepth at the most.
  static int64_t BlockDepthFor(int64_t depth, int64_t depth_step = 1);

  Panels() = default;
  // Codes take one block, as their sums are exact in any order. With several blocks, the depth
  // of a group divides `block_depth`.
  Panels(const Microkernel& microkernel, int64_t depth, int64_t columns, int64_t block_depth,
         const Groups& groups = {});

  // The same layout, in `bytes()` of memory. A saturating microkernel needs each panel's extras.
  Panels In(std::byte* data, const ExtraRows* extras = nullptr) const;
  // The same layout, of which memory holds just the panel that starts at a depth and a column.
  Panels WithOnly(int64_t k, int64_t column, std::byte* panel) const;

  const Microkernel& microkernel() const { return *microkernel_; }
  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }
  int64_t block_depth() const { return block_depth_; }
  const Groups& groups() const { return groups_; }
  int64_t bytes() const { return ColumnBytes(depth_) * padded_columns_; }

  // In these, `k` starts a block, and `column` and `begin` start a panel.
  int64_t DepthAt(int64_t k) const { return std::min(block_depth_, depth_ - k); }
  int64_t WidthAt(int64_t column) const {
    return std::min(microkernel_->panel_width, padded_columns_ - column);
  }
  std::byte* Panel(int64_t k, int64_t column) const {
    return data_ + (OffsetOf(k, column) - origin_);
  }

  // The operands of the block at depth `k`. Only the first has the start, and only the last the
  // residual and the clamp.
  GemmBlock BlockAt(const GemmBlock& operands, int64_t k) const;
  // Adds one block to the columns [begin, end). `operands` has the rows, `a` from depth `k` on, and
  // the rest from column `begin` on. The last block calls `finish`.
  // Each strip of codes reuses the same `sums`.
  void MultiplyBlock(const GemmBlock& operands, int64_t k, int64_t begin, int64_t end,
                     FinishStrip finish) const;
  // All blocks.
  void Multiply(GemmBlock operands, int64_t begin, int64_t end, FinishStrip finish) const;
  void Multiply(const GemmBlock& operands) const {
    Multiply(operands, 0, columns_, [](int64_t /*column*/, int64_t /*columns*/) {});
  }

 private:
  int64_t ColumnBytes(int64_t depth) const;
  int64_t OffsetOf(int64_t k, int64_t column) const {
    return ColumnBytes(k) * padded_columns_ + column * ColumnBytes(DepthAt(k));
  }
  void MultiplyWidened(const GemmBlock& block) const;

  const Microkernel* microkernel_ = nullptr;
  const Microkernel* after_widening_ = nullptr;
  int64_t depth_ = 0;
  int64_t columns_ = 0;
  int64_t padded_columns_ = 0;
  int64_t block_depth_ = 0;
  Groups groups_;
  std::byte* data_ = nullptr;
  int64_t origin_ = 0;  // The offset that `data_` stands for.
  bool is_whole_ = true;
  const ExtraRows* extras_ = nullptr;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_PANELS_H_
