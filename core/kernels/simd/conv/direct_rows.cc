#include "core/kernels/simd/conv/direct_rows.h"

#include <algorithm>

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/panels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/direct_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// The terms of one block of depth, for some rows and columns.
struct Part {
  std::span<const DirectTerm> terms;
  bool is_first;
  int64_t row;
  int64_t column;
  int64_t end;
};

template <int kRows, int kVectors, bool kMasks = false>
HWY_NOINLINE HWY_FLATTEN int64_t AddTiles(const DirectBlock& block, Part part) {
  const ConstRows weights = block.weights.At(part.row, 0);
  // A wide tile leaves the last vector of a row to a narrow one.
  for (; part.column + (kVectors == 1 ? 0 : kLanes) < part.end; part.column += kVectors * kLanes) {
    Tile<kRows, kVectors> tile;
    tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
    const float* sheets = block.sheets + part.column;
    for (const DirectTerm& term : part.terms) {
      Floats inputs[kVectors];
      TENON_UNROLL
      for (int j = 0; j < kVectors; ++j) inputs[j] = Load(sheets + term.source + j * kLanes);
      const RowCursor<float, kRows> filters(weights.data + term.weight, weights.stride);
      tile.ForEach([&](Floats& sum, int i, int64_t j) HWY_ATTR {
        Floats weight = Splat(*filters.Row(i));
        if constexpr (kMasks) {
          weight = hn::IfThenZeroElse(
              hn::Eq(Load(block.inside + part.column + term.source), Splat(0)), weight);
        }
        AddProduct(weight, inputs[j / kLanes], sum);
      });
    }
    Rows sums = block.sums.At(part.row, part.column);
    if (!part.is_first) {
      Rows before = sums;
      Sweep(tile, before, [](Floats& sum, float* at) HWY_ATTR { sum = hn::Add(sum, Load(at)); });
    } else if (const float* bias = block.bias; bias != nullptr) {
      tile.ForEach([&](Floats& sum, int i, int64_t /*j*/)
                       HWY_ATTR { sum = hn::Add(sum, Splat(bias[part.row + i])); });
    }
    Sweep(tile, sums, [](Floats& sum, float* at) HWY_ATTR { Store(sum, at); });
  }
  return part.column;
}

void AddRows(const DirectBlock& block, Part part) {
  if (block.inside != nullptr) {
    for (; part.row < block.rows; ++part.row) AddTiles<1, 1, true>(block, part);
    return;
  }
  ForEachTileHeight<6>(block.rows, [&]<int kRows>(int64_t first, int64_t tiles) HWY_ATTR {
    for (int64_t i = 0; i < tiles; ++i) {
      Part rows = part;
      rows.row = first + i * kRows;
      rows.column = AddTiles<kRows, (kRows <= 2 ? 4 : kSumRegisters / 6)>(block, rows);
      if (rows.column < rows.end) AddTiles<kRows, 1>(block, rows);
    }
  });
}

}  // namespace

void ConvolveBlock(const DirectBlock& block) {
  static_assert(4 * kLanes <= DirectBlock::kOverrun);
  // So many columns of a block of terms stay in the L1 cache while the rows pass over them.
  const int64_t strip = block.rows > 6 ? DirectBlock::kOverrun : 16 * DirectBlock::kOverrun;
  const int64_t depth = std::ssize(block.terms);
  InterruptPoller poller;
  for (int64_t k = 0; k == 0 || k < depth; k += Panels::kMaxBlockDepth) {
    const auto terms = block.terms.subspan(k, std::min(Panels::kMaxBlockDepth, depth - k));
    for (int64_t column = 0; column < block.columns; column += strip) {
      if (poller.Interrupted(block.rows * std::ssize(terms))) return;
      AddRows(block, {terms, k == 0, 0, column, std::min(column + strip, block.columns)});
    }
  }
}

void AddAndClampRows(Rows values, ConstRows residual, float min, float max, int64_t rows,
                     int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t j = 0; j < columns; j += kLanes) {
      float* at = values.At(row, j).data;
      Floats value = LoadSome<float>(at, columns - j);
      if (residual.data != nullptr)
        value = hn::Add(value, LoadSome<float>(residual.At(row, j).data, columns - j));
      StoreSome(Between(value, Splat(min), Splat(max)), at, columns - j);
    }
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ConvolveBlock);
HWY_EXPORT(AddAndClampRows);

void ConvolveDirectly(const DirectBlock& block) { TENON_DISPATCH(ConvolveBlock)(block); }

void AddAndClamp(Rows values, ConstRows residual, float min, float max, int64_t rows,
                 int64_t columns) {
  TENON_DISPATCH(AddAndClampRows)(values, residual, min, max, rows, columns);
}

}  // namespace tenon::simd
#endif
