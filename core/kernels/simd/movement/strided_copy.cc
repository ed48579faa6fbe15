#include "core/kernels/simd/movement/strided_copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/base/arithmetic.h"

namespace tenon::simd {
namespace {

// The operands' places in the loop.
constexpr int kTo = 0;
constexpr int kFrom = 1;

constexpr int64_t kTileSide = 32;
constexpr int64_t kCacheLine = 64;

}  // namespace

StridedCopy::StridedCopy(const Layout& from, const Layout& to, int64_t from_offset,
                         int64_t to_offset)
    : loop_(StridedLoop::Over(std::array{to, from})),
      count_(to.count()),
      size_(static_cast<int64_t>(SizeOf(to.dtype))),
      from_offset_(from_offset * size_),
      to_offset_(to_offset * size_),
      same_strides_(from == to) {
  if (count_ == 0) return;
  const int64_t run = loop_.shape.back();
  if (loop_.shape.size() > 1 && run * size_ <= kCacheLine && loop_.inner_strides()[kTo] == size_ &&
      loop_.inner_strides()[kFrom] == size_) {
    loop_.shape.erase(loop_.shape.size() - 1);
    count_ /= run;
    size_ *= run;
  }
  ChooseTileAxis();
}

// The source's innermost, unless tiles or runs would then be too small to pay for their loops.
void StridedCopy::ChooseTileAxis() {
  const Dims& shape = loop_.shape;
  const int last = tile_axis_ = shape.size() - 1;
  for (int axis = 0; axis < last && size_ < kCacheLine; ++axis) {
    const int64_t stride = std::abs(loop_.strides[axis][kFrom]);
    if (stride != 0 && stride < std::abs(loop_.strides[tile_axis_][kFrom])) tile_axis_ = axis;
  }
  const bool has_short_rows = shape[last] < 8 || (loop_.inner_strides()[kTo] == size_ &&
                                                  shape[last] * size_ <= kShortRowBytes);
  if (tile_axis_ == last ? !has_short_rows : shape[tile_axis_] * shape[last] >= 128) return;
  for (int axis = last - 1; axis >= 0; --axis) {
    if (shape[axis] < 16) continue;
    tile_axis_ = axis;
    return;
  }
}

void StridedCopy::Run(const void* from, void* to, const Threads& threads) const {
  if (count_ == 0) return;
  const std::byte* source = static_cast<const std::byte*>(from) + from_offset_;
  std::byte* target = static_cast<std::byte*>(to) + to_offset_;
  if (source == target && same_strides_) return;
  if (tile_axis_ != loop_.shape.size() - 1) {
    RunTiles(source, target, threads);
    return;
  }
  const StridedLoop::Offsets& strides = loop_.inner_strides();
  threads.ParallelRanges(
      count_, kMovedBytesPerThread / size_, [&](int64_t begin, int64_t end, int) {
        loop_.ForEachRun(begin, end, [&](const StridedLoop::Offsets& at, int64_t length) {
          CopyRun(source + at[kFrom], strides[kFrom], target + at[kTo], strides[kTo], length,
                  size_);
        });
      });
}

void StridedCopy::RunTiles(const std::byte* from, std::byte* to, const Threads& threads) const {
  const Dims& shape = loop_.shape;
  const int down = tile_axis_;
  const int across = shape.size() - 1;
  // Beside a short side, such as three channels, the other grows to keep the tile's area.
  Dims tile = Dims::Filled(shape.size(), 1);
  tile[down] = std::min(
      shape[down], RoundUp(kTileSide * kTileSide / std::min(shape[across], kTileSide), kTileSide));
  tile[across] = std::min(shape[across], std::max(kTileSide * kTileSide / tile[down], kTileSide));
  Dims grid = shape;
  for (const int axis : {down, across}) grid[axis] = CeilDiv(shape[axis], tile[axis]);

  const int64_t grain = kMovedBytesPerThread / (tile.product() * size_);
  threads.ParallelRanges(grid.product(), grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    Dims index = IndexAt(grid, begin);
    const auto side = [&](int axis) {
      return PlaneAxis{std::min(tile[axis], shape[axis] - index[axis] * tile[axis]),
                       loop_.strides[axis][kFrom], loop_.strides[axis][kTo]};
    };
    for (int64_t number = begin; number < end; ++number, NextIndex(grid, index)) {
      int64_t from_offset = 0;
      int64_t to_offset = 0;
      for (int axis = 0; axis <= across; ++axis) {
        from_offset += index[axis] * tile[axis] * loop_.strides[axis][kFrom];
        to_offset += index[axis] * tile[axis] * loop_.strides[axis][kTo];
      }
      CopyPlane(from + from_offset, to + to_offset, side(down), side(across), size_);
    }
  });
}

}  // namespace tenon::simd
