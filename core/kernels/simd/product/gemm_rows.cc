#include "core/kernels/simd/product/gemm_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/gemm_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// Weights come from memory, and the first tile of a panel would wait for them. So the tiles of one
// panel share the fetching of the next.
struct Lookahead {
  const char* next = nullptr;
  int64_t step = 0;  // In bytes, for every four steps of depth.
};

template <int kRows, typename T>
HWY_INLINE void PrefetchRows(RowsOf<T> rows) {
  TENON_UNROLL
  for (int i = 0; i < kRows; ++i, Forget(rows.data += rows.stride)) {
    __builtin_prefetch(rows.data);
    if (kPanelLines == 2) __builtin_prefetch(rows.data + kLanes);
  }
}

template <int kRows, int kVectors>
HWY_NOINLINE void MultiplyTiles(const GemmBlock& block, int64_t row, int64_t tiles, int64_t column,
                                Lookahead& lookahead) {
  // For every four steps of depth. Only few tiles have more to fetch, and those are rarely full.
  constexpr int kFetches = (kRows < kTileRows ? 2 : 1) * kPanelLines;
  const int64_t depth = block.depth;
  const int64_t panel_stride = depth * kPanel;
  const int64_t step = lookahead.step;
  const char* next = lookahead.next;
  const float* panel = block.panels + column * depth;
  RowCursor<float> a(block.a.data + row * block.a.stride, block.a.stride);
  ConstRows start = block.start.At(row, column);
  ConstRows residual = block.residual.At(row, column);
  Rows c = block.c.At(row, column);
  const auto add = [](Floats& sum, const float* from) HWY_ATTR { sum = hn::Add(sum, Load(from)); };
  for (; tiles > 0; --tiles, a.Advance(kRows * block.a.stride - depth)) {
    Tile<kRows, kVectors> tile;
    tile.ForEach([&](Floats& sum, int /*i*/, int64_t /*j*/)
                     HWY_ATTR { sum = hn::Zero(kFloatTag); });
    PrefetchRows<kRows>(c);
    if (residual.data != nullptr) PrefetchRows<kRows>(residual);

    const float* b = panel;
    for (const float* end = b + (depth & ~3) * kPanel; b != end;
         a.Advance(4), Forget(b += 4 * kPanel)) {
      TENON_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (kVectors <= 2 && k * kFetches % 4 == 0)
          PrefetchToL2(next + step / kFetches * (k * kFetches / 4));
        tile.Add(a, k, b + k * kPanel, panel_stride);
      }
      Forget(next += step);
    }
    for (; b != panel + panel_stride; a.Advance(1), b += kPanel) tile.Add(a, 0, b, panel_stride);

    // Added last, so that a long product is a sum of sums, which rounds far less.
    if (start.data != nullptr) Sweep(tile, start, add);
    if (residual.data != nullptr) Sweep(tile, residual, add);
    if (block.min != -std::numeric_limits<float>::infinity()) {
      const Floats low = Splat(block.min);
      tile.ForEach([&](Floats& sum, int /*i*/, int64_t /*j*/)
                       HWY_ATTR { sum = AtLeast(sum, low); });
    }
    if (block.max != std::numeric_limits<float>::infinity()) {
      const Floats high = Splat(block.max);
      tile.ForEach([&](Floats& sum, int /*i*/, int64_t /*j*/)
                       HWY_ATTR { sum = AtMost(sum, high); });
    }
    Sweep(tile, c, [](Floats& sum, float* to) HWY_ATTR { Store(sum, to); });
  }
  lookahead.next = next;
}

template <int kVectors>
void MultiplyPanel(const GemmBlock& block, int64_t column) {
  constexpr int64_t kLine = 64;
  const int64_t tiles = (block.rows + kTileRows - 1) / kTileRows;
  // A short panel is done before its successor could arrive.
  const int64_t distance = std::max<int64_t>(block.depth * kPanel, 2048);
  Lookahead lookahead = {
      reinterpret_cast<const char*>(block.panels + column * block.depth) + distance * sizeof(float),
      std::min<int64_t>((4 * kPanel * sizeof(float) + tiles - 1) / tiles, 2 * kPanelLines * kLine)};
  ForEachTileHeight(block.rows, [&]<int kRows>(int64_t first, int64_t count) HWY_ATTR {
    MultiplyTiles<kRows, kVectors>(block, first, count, column, lookahead);
  });
}

// The last columns, when they end inside a vector: through buffers that have room for it.
void MultiplyRagged(const GemmBlock& block, int64_t column) {
  constexpr int64_t kRows = 4 * kTileRows;
  const int64_t width = block.columns - column;
  float sums[kRows * kPanel];
  float addends[kRows * kPanel];
  GemmBlock part = block;
  part.panels += column * block.depth;
  part.c = {sums, kPanel};
  if (block.start.data != nullptr) part.start = {sums, kPanel};
  if (block.residual.data != nullptr) part.residual = {addends, kPanel};
  for (int64_t row = 0; row < block.rows; row += kRows) {
    part.rows = std::min(kRows, block.rows - row);
    part.a = block.a.At(row, 0);
    for (int64_t i = 0; i < part.rows; ++i) {
      for (int64_t j = 0; j < width; j += kLanes) {
        if (block.start.data != nullptr)
          Store(LoadUpTo(block.start.At(row + i, column + j).data, width - j),
                sums + i * kPanel + j);
        if (block.residual.data == nullptr) continue;
        Store(LoadUpTo(block.residual.At(row + i, column + j).data, width - j),
              addends + i * kPanel + j);
      }
    }
    width > kLanes ? MultiplyPanel<2>(part, 0) : MultiplyPanel<1>(part, 0);
    for (int64_t i = 0; i < part.rows; ++i) {
      for (int64_t j = 0; j < width; j += kLanes) {
        StoreUpTo(Load(sums + i * kPanel + j), block.c.At(row + i, column + j).data, width - j);
      }
    }
  }
}

// With so few rows, several panels at once give enough independent sums, and enough streams from
// memory. Returns the first column that is left.
template <int kRows, int kVectors>
int64_t MultiplyWide(const GemmBlock& block) {
  Lookahead none;
  int64_t column = 0;
  for (; column + kVectors * kLanes <= block.columns; column += kVectors * kLanes) {
    MultiplyTiles<kRows, kVectors>(block, 0, 1, column, none);
  }
  return column;
}

void Multiply(const GemmBlock& block) {
  int64_t column = 0;
  if (block.rows == 1) column = MultiplyWide<1, 8>(block);
  if (block.rows == 2) column = MultiplyWide<2, 4>(block);
  for (; column + kPanel <= block.columns; column += kPanel) MultiplyPanel<2>(block, column);
  if (block.columns - column == kLanes) return MultiplyPanel<1>(block, column);
  if (block.columns != column) MultiplyRagged(block, column);
}

void Copy(ConstRows from, Rows to, int64_t rows, int64_t columns) {
  for (; rows > 0; --rows, from.data += from.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += GemmRows::kOverrun) {
      TENON_UNROLL
      for (int64_t j = 0; j < GemmRows::kOverrun; j += kLanes)
        Store(Load(from.data + i + j), to.data + i + j);
    }
  }
}

void CopyScaled(ConstRows from, const float* factors, Rows to, int64_t rows, int64_t columns) {
  for (; rows > 0; --rows, from.data += from.stride, to.data += to.stride) {
    for (int64_t i = 0; i < columns; i += kLanes)
      Store(hn::Mul(Load(from.data + i), Load(factors + i)), to.data + i);
  }
}

}  // namespace

const GemmRows* FindGemmRows() {
  static_assert(kTileRows == GemmRows::kTileRows);
  static_assert(kLanes <= GemmRows::kOverrun && kPanel <= GemmRows::kMaxPanelWidth);
  static constexpr GemmRows kFunctions = {HWY_TARGET, kPanel, Multiply, Copy, CopyScaled};
  return &kFunctions;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindGemmRows);

const GemmRows& BestGemmRows() { return *TENON_DISPATCH(FindGemmRows)(); }

}  // namespace tenon::simd
#endif
