#include "core/kernels/simd/movement/strided_copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/movement/interleave_rows.h"

namespace tenon::simd {
namespace {

// The operands' places in the loop.
constexpr int kTo = 0;
constexpr int kFrom = 1;

constexpr int64_t kBytesPerThread = 1 << 16;
constexpr int64_t kTileSide = 32;

template <size_t kSize>
void CopyEach(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
              int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(to + i * to_stride, from + i * from_stride, kSize);
}

// Four rows of four 32-bit elements. Memory limits this, so wider vectors gain little.
void TransposeQuad(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride) {
  using Row = uint32_t __attribute__((vector_size(16)));
  const auto load = [&](int row) {
    Row value;
    std::memcpy(&value, from + row * from_stride, sizeof(Row));
    return value;
  };
  const auto store = [&](int row, Row value) {
    std::memcpy(to + row * to_stride, &value, sizeof(Row));
  };
  const auto low = [](Row a, Row b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
  const auto high = [](Row a, Row b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
  const Row a = load(0);
  const Row b = load(1);
  const Row c = load(2);
  const Row d = load(3);
  store(0, low(low(a, c), low(b, d)));
  store(1, high(low(a, c), low(b, d)));
  store(2, low(high(a, c), high(b, d)));
  store(3, high(high(a, c), high(b, d)));
}

struct TileAxis {
  int64_t length;
  StridedLoop::Offsets strides;
};

// The source is closest to contiguous along `down`, and the destination along `across`.
void CopyTile(const std::byte* from, std::byte* to, TileAxis down, const TileAxis& across,
              int64_t size) {
  if (across.length <= 4 && down.strides[kFrom] == size && across.strides[kTo] == size &&
      down.strides[kTo] == across.length * size) {
    const int64_t done =
        Interleave(from, across.strides[kFrom], across.length, size, down.length, to);
    from += done * size;
    to += done * down.strides[kTo];
    down.length -= done;
  }
  if (size == 4 && down.strides[kFrom] == 4 && across.strides[kTo] == 4 &&
      std::min(down.length, across.length) >= 4) {
    // The last quad of a ragged side overlaps the one before it.
    for (int64_t i = 0; i < down.length; i += 4) {
      const int64_t row = std::min(i, down.length - 4);
      for (int64_t j = 0; j < across.length; j += 4) {
        const int64_t column = std::min(j, across.length - 4);
        TransposeQuad(from + row * 4 + column * across.strides[kFrom], across.strides[kFrom],
                      to + row * down.strides[kTo] + column * 4, down.strides[kTo]);
      }
    }
    return;
  }
  const TileAxis& inner = down.length > across.length ? down : across;
  const TileAxis& outer = down.length > across.length ? across : down;
  for (int64_t i = 0; i < outer.length; ++i) {
    CopyRun(from + i * outer.strides[kFrom], inner.strides[kFrom], to + i * outer.strides[kTo],
            inner.strides[kTo], inner.length, size);
  }
}

}  // namespace

void CopyRun(const std::byte* from, int64_t from_stride, std::byte* to, int64_t to_stride,
             int64_t count, int64_t size) {
  if (from_stride == size && to_stride == size) {
    std::memcpy(to, from, count * size);
  } else if (size == 4) {
    CopyEach<4>(from, from_stride, to, to_stride, count);
  } else if (size == 1) {
    CopyEach<1>(from, from_stride, to, to_stride, count);
  } else if (size == 2) {
    CopyEach<2>(from, from_stride, to, to_stride, count);
  } else {
    CopyEach<8>(from, from_stride, to, to_stride, count);
  }
}

void CopyMatrix(ConstRows from, int64_t column_stride, Rows to, int64_t rows, int64_t columns) {
  constexpr int64_t kSize = sizeof(float);
  if (column_stride == 1) {
    for (int64_t row = 0; row < rows; ++row)
      std::copy_n(from.At(row, 0).data, columns, to.At(row, 0).data);
    return;
  }
  // In strips of the source's cache lines, so that each is used up while it is in the L1 cache.
  constexpr int64_t kStrip = 16;
  for (int64_t column = 0; column < columns; column += kStrip) {
    CopyTile(from.At(0, column * column_stride).AsBytes().data,
             reinterpret_cast<std::byte*>(to.data + column),
             {rows, {to.stride * kSize, from.stride * kSize}},
             {std::min(kStrip, columns - column), {kSize, column_stride * kSize}}, kSize);
  }
}

StridedCopy::StridedCopy(const Layout& from, const Layout& to, int64_t from_offset,
                         int64_t to_offset)
    : loop_(StridedLoop::Over(std::array{to, from})),
      count_(to.count()),
      size_(static_cast<int64_t>(SizeOf(to.dtype))),
      from_offset_(from_offset * size_),
      to_offset_(to_offset * size_),
      source_inner_axis_(loop_.shape.size() - 1) {
  for (int axis = 0; axis < loop_.shape.size(); ++axis) {
    const int64_t stride = std::abs(loop_.strides[axis][kFrom]);
    if (stride != 0 && stride < std::abs(loop_.strides[source_inner_axis_][kFrom])) {
      source_inner_axis_ = axis;
    }
  }
}

void StridedCopy::Run(const void* from, void* to, const Threads& threads) const {
  if (count_ == 0) return;
  const std::byte* source = static_cast<const std::byte*>(from) + from_offset_;
  std::byte* target = static_cast<std::byte*>(to) + to_offset_;
  if (source_inner_axis_ != loop_.shape.size() - 1) {
    RunTiles(source, target, threads);
    return;
  }
  const StridedLoop::Offsets& strides = loop_.inner_strides();
  threads.ParallelRanges(count_, kBytesPerThread / size_, [&](int64_t begin, int64_t end, int) {
    loop_.ForEachRun(begin, end, [&](const StridedLoop::Offsets& at, int64_t length) {
      CopyRun(source + at[kFrom], strides[kFrom], target + at[kTo], strides[kTo], length, size_);
    });
  });
}

void StridedCopy::RunTiles(const std::byte* from, std::byte* to, const Threads& threads) const {
  const Dims& shape = loop_.shape;
  const int down = source_inner_axis_;
  const int across = shape.size() - 1;
  // Beside a short side, such as three channels, the other grows to keep the tile's area.
  Dims tile = Dims::Filled(shape.size(), 1);
  tile[down] = std::min(
      shape[down], RoundUp(kTileSide * kTileSide / std::min(shape[across], kTileSide), kTileSide));
  tile[across] = std::min(shape[across], std::max(kTileSide * kTileSide / tile[down], kTileSide));
  Dims grid = shape;
  for (const int axis : {down, across}) grid[axis] = CeilDiv(shape[axis], tile[axis]);

  const int64_t grain = kBytesPerThread / (tile.product() * size_);
  threads.ParallelRanges(grid.product(), grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    Dims index = IndexAt(grid, begin);
    const auto side = [&](int axis) {
      return TileAxis{std::min(tile[axis], shape[axis] - index[axis] * tile[axis]),
                      loop_.strides[axis]};
    };
    for (int64_t number = begin; number < end; ++number, NextIndex(grid, index)) {
      int64_t from_offset = 0;
      int64_t to_offset = 0;
      for (int axis = 0; axis <= across; ++axis) {
        from_offset += index[axis] * tile[axis] * loop_.strides[axis][kFrom];
        to_offset += index[axis] * tile[axis] * loop_.strides[axis][kTo];
      }
      CopyTile(from + from_offset, to + to_offset, side(down), side(across), size_);
    }
  });
}

}  // namespace tenon::simd
