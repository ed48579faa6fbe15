#include "core/kernels/simd/reduce/fiber_block.h"

#include <algorithm>
#include <type_traits>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/tensor/element.h"

namespace tenon::simd {

void FiberBlock::ForEach(const Fibers& plan, const FiberAddresses& addresses, std::byte* workspace,
                         const Threads& threads,
                         absl::FunctionRef<void(FiberBlock& block)> passes) {
  const auto run = [&](int64_t begin, int64_t end, int thread) {
    FiberBlock block(plan, addresses, workspace + thread * plan.scratch_bytes, threads);
    for (int64_t index = begin; index < end; ++index) {
      block.MoveTo(index);
      passes(block);
    }
  };
  if (plan.shares_segments) return run(0, plan.blocks, 0);
  threads.ParallelRanges(
      plan.blocks, Fibers::kTileElements / (plan.width * std::max<int64_t>(plan.length, 1)), run);
}

void FiberBlock::MoveTo(int64_t block) {
  const int64_t line = plan_.kept.back().length;
  const int64_t cuts = CeilDiv(line, plan_.width);
  const int64_t first = block % cuts * plan_.width;
  origin_ = {};
  Fibers::Advance(plan_.kept, block / cuts * line + first, origin_);
  count_ = std::min(plan_.width, line - first);
  next_list_ = plan_.lists.In(scratch_);
  held_ = 0;
}

void FiberBlock::Walk(int64_t segment, int thread, Visitor visit) {
  const bool only_tile = plan_.piece == plan_.length && plan_.segments == 1;
  TileOperands tile(plan_, addresses_, scratch_ + thread * plan_.scratch_bytes);
  InterruptPoller poller;
  const int64_t end = std::min((segment + 1) * plan_.segment, plan_.length);
  // A fiber's later passes must not start afresh once an earlier one has stopped.
  if (plan_.length * count_ > 8 * Fibers::kTileElements && Interrupted()) return;
  for (int64_t position = segment * plan_.segment; position < end;) {
    tile.offsets_ = origin_;
    const int64_t index = Fibers::Advance(plan_.spanned, position, tile.offsets_);
    const int64_t positions =
        std::min({plan_.piece, plan_.spanned.back().length - index, end - position});
    tile.extent_ = {.rows = plan_.along ? count_ : positions,
                    .columns = plan_.along ? positions : count_,
                    .position = position,
                    .along = plan_.along};
    tile.held_ = held_;
    tile.drafted_ = tile.finished_ = false;
    visit(tile);
    if (only_tile) held_ = tile.held_;
    if (plan_.staged[kY] && (tile.finished_ || (tile.drafted_ && !only_tile))) tile.Flush();
    position += positions;
    if (poller.Interrupted(positions * count_ / 8 + 1)) return;
  }
}

void FiberBlock::ForEachTile(Visitor visit) {
  if (plan_.shares_segments) {
    threads_.ParallelFor(plan_.segments,
                         [&](int64_t segment, int thread) { Walk(segment, thread, visit); });
    return;
  }
  for (int64_t segment = 0; segment < plan_.segments; ++segment) Walk(segment, 0, visit);
}

void* FiberBlock::Fold(const Folder& folder, const void* given, Source source) {
  const int64_t columns = folder.lists * PitchOf(count_);
  auto* const totals = NewLists<double>(folder.lists);
  const auto totals_of = [&](int64_t segment) {
    if (segment == 0) return totals;
    return plan_.partials.In(scratch_) + (plan_.shares_segments ? (segment - 1) * columns : 0);
  };
  const auto fold = [&](int64_t segment, int thread) {
    double* const own = totals_of(segment);
    folder.start(own, columns);
    Walk(segment, thread, [&](TileOperands& tile) { folder.fold(source(tile), given, own); });
  };
  if (plan_.shares_segments) threads_.ParallelFor(plan_.segments, fold);
  for (int64_t segment = 0; segment < plan_.segments; ++segment) {
    if (!plan_.shares_segments) fold(segment, 0);
    if (segment != 0)
      folder.merge({.data = totals_of(segment), .rows = 1, .columns = columns}, nullptr, totals);
  }
  return totals;
}

void* FiberBlock::Fold(const Folder& folder, const void* given) {
  return Fold(folder, given, [](TileOperands& tile) { return tile.Read(kX); });
}

void FiberBlock::ForEachValueOf(int64_t fiber, absl::FunctionRef<void(double value)> visit) const {
  const ElementLoader<double> load = LoaderFor<double>(plan_.dtypes[kX]);
  InterruptPoller poller;
  for (int64_t position = 0; position < plan_.length && !poller.Interrupted(); ++position) {
    Fibers::Offsets offsets = origin_;
    Fibers::Advance(plan_.spanned, position, offsets);
    visit(load(static_cast<const std::byte*>(addresses_[kX]) + offsets[kX] +
                   fiber * plan_.kept.back().strides[kX],
               0));
  }
}

template <typename T>
void FiberBlock::Store(FiberOperand operand, const T* list) const {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;
  std::byte* const first = static_cast<std::byte*>(addresses_[operand]) + origin_[operand];
  const int64_t stride = plan_.kept.back().strides[operand];
  const int64_t count = count_;
  const auto store_as = [&]<typename To>() {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i)
      *reinterpret_cast<To*>(first + i * stride) = static_cast<To>(list[i]);
  };
  const DType dtype = plan_.dtypes[operand];
  if constexpr (std::is_floating_point_v<T>) {
    if (dtype == DType::kF32) return store_as.template operator()<float>();
    if (dtype == DType::kF64) return store_as.template operator()<double>();
  } else {
    if (SizeOf(dtype) == 1) return store_as.template operator()<uint8_t>();
    if (SizeOf(dtype) == 4) return store_as.template operator()<uint32_t>();
    if (SizeOf(dtype) == 8) return store_as.template operator()<uint64_t>();
  }
  const ElementStorer<Wide> store = StorerFor<Wide>(dtype);
  for (int64_t i = 0; i < count; ++i) store(first + i * stride, 0, list[i]);
}

template void FiberBlock::Store(FiberOperand operand, const float* list) const;
template void FiberBlock::Store(FiberOperand operand, const double* list) const;
template void FiberBlock::Store(FiberOperand operand, const int32_t* list) const;
template void FiberBlock::Store(FiberOperand operand, const int64_t* list) const;

}  // namespace tenon::simd
