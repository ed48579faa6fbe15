#include "core/kernels/simd/product/panels.h"

#include "core/base/allocator.h"
#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

// A short panel is done before its successor could arrive.
constexpr int64_t kLeastLookaheadBytes = 8 << 10;
// Between looks for an interrupt.
constexpr int64_t kMostStreamedColumns = 1536;

void MoveRight(GemmBlock& block, int64_t columns) {
  block.start = block.start.At(0, columns);
  block.residual = block.residual.At(0, columns);
  block.c = block.c.At(0, columns);
  block.sums = block.sums.At(0, columns);
}

}  // namespace

int64_t Panels::BlockDepthFor(int64_t depth, int64_t depth_step) {
  return RoundUp(CeilDiv(depth, CeilDiv(depth, kMaxBlockDepth * depth_step)), 16 * depth_step);
}

Panels::Panels(const Microkernel& microkernel, int64_t depth, int64_t columns, int64_t block_depth,
               const Groups& groups)
    : microkernel_(&microkernel),
      depth_(depth),
      columns_(columns),
      padded_columns_(RoundUp(columns, microkernel.lanes)),
      block_depth_(block_depth),
      groups_(groups) {
  if (microkernel.widen != nullptr)
    after_widening_ = &FindMicrokernel(WeightFormat::kF32, microkernel.panel_width);
}

Panels Panels::In(std::byte* data, const ExtraRows* extras) const {
  Panels placed = *this;
  placed.data_ = data;
  placed.extras_ = extras;
  return placed;
}

Panels Panels::WithOnly(int64_t k, int64_t column, std::byte* panel) const {
  Panels placed = In(panel);
  placed.origin_ = OffsetOf(k, column);
  placed.is_whole_ = false;
  return placed;
}

int64_t Panels::ColumnBytes(int64_t depth) const {
  const auto in_groups = [&](int64_t bits) {
    return CeilDiv(depth, groups_.depth) * (groups_.HeaderBytes() + groups_.depth * bits / 8);
  };
  switch (microkernel_->weights) {
    case WeightFormat::kF32:
      return 4 * depth;
    case WeightFormat::kF16:
    case WeightFormat::kBf16:
      return 2 * depth;
    case WeightFormat::kBf16Pairs:
      return 2 * (depth + (depth & 1));
    case WeightFormat::kBlocks8:
    case WeightFormat::kQuads8:
      return in_groups(8);
    case WeightFormat::kBlocks4:
    case WeightFormat::kQuads4:
      return in_groups(4);
    case WeightFormat::kBlocks2:
      return in_groups(2);
    case WeightFormat::kI8:
      break;
  }
  return (depth + microkernel_->depth_step - 1) & -microkernel_->depth_step;
}

[[gnu::noinline]] void Panels::MultiplyWidened(const GemmBlock& block) const {
  alignas(kAlignment) float panel[kMaxBlockDepth * Microkernel::kMaxPanelWidth];
  microkernel_->widen(block, panel);
  GemmBlock wide = block;
  wide.b = reinterpret_cast<const std::byte*>(panel);
  after_widening_->multiply(wide);
}

GemmBlock Panels::BlockAt(const GemmBlock& operands, int64_t k) const {
  GemmBlock block =
      k + block_depth_ >= depth_ ? operands : GemmBlock{.rows = operands.rows, .a = operands.a};
  block.depth = DepthAt(k);
  block.groups = groups_;
  block.c = operands.c;
  block.start = k == 0 ? operands.start : ConstRows{block.c.data, block.c.stride};
  return block;
}

void Panels::MultiplyBlock(const GemmBlock& operands, int64_t k, int64_t begin, int64_t end,
                           FinishStrip finish) const {
  const Microkernel& microkernel = *microkernel_;
  const bool last = k + block_depth_ >= depth_;
  GemmBlock block = BlockAt(operands, k);
  const int64_t column_bytes = ColumnBytes(block.depth);
  const int64_t panel_bytes = column_bytes * microkernel.panel_width;
  block.b = Panel(k, begin);
  InterruptPoller poller;
  for (int64_t column = begin, strip = begin; column < end;) {
    block.columns = std::min(end - column, kMostStreamedColumns);
    if (const bool ends = column + block.columns == end; is_whole_ && !(ends && last)) {
      block.upcoming = {
          ends ? Panel(k + block_depth_, begin) : block.b + block.columns * column_bytes,
          static_cast<size_t>(panel_bytes)};
    } else {
      block.upcoming = {};
    }
    int64_t done = microkernel.stream != nullptr && block.rows <= microkernel.tile_rows
                       ? microkernel.stream(block, panel_bytes)
                       : 0;
    if (done == 0) {
      done = block.columns = std::min(microkernel.panel_width, end - column);
      const bool turns = column + done == end && !last;
      if (is_whole_)
        block.upcoming = {turns ? Panel(k + block_depth_, begin)
                                : block.b + std::max(panel_bytes, kLeastLookaheadBytes),
                          static_cast<size_t>(panel_bytes)};
      if (extras_ != nullptr) block.extra = extras_[column / microkernel.panel_width];
      after_widening_ != nullptr ? MultiplyWidened(block) : microkernel.multiply(block);
    }
    column += done;
    block.b += done * column_bytes;
    MoveRight(block, done);
    if (column - strip < kStripColumns && column != end) continue;
    if (last) finish(strip, column - strip);
    if (column != end && poller.Interrupted(block.rows * block.depth * (column - strip) >> 6))
      return;
    strip = column;
    block.sums = operands.sums;
  }
}

void Panels::Multiply(GemmBlock operands, int64_t begin, int64_t end, FinishStrip finish) const {
  for (int64_t k = 0; k < depth_; k += block_depth_) {
    if (k != 0) operands.a.data += block_depth_ * sizeof(float);
    MultiplyBlock(operands, k, begin, end, finish);
  }
}

}  // namespace tenon::simd
