// Winograd's filters, kept as they came: for each vector of output channels and each input channel,
// a vector for each of the nine taps.
#include <algorithm>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/conv/winograd_filters.h"
#include "core/kernels/simd/conv/winograd_lazy_rows.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

// Tiles are too few to share among threads, so there are more slabs.
constexpr int64_t kSlab = 32;

class LazyFilters : public WinogradFilters {
 public:
  explicit LazyFilters(const Constants& constants) : WinogradFilters(4, kSlab, constants) {}

  absl::Status Pack(const View& weights, const AllocatorPtr& allocator) {
    const int64_t depth = 9 * channels();
    TENON_RETURN_IF_ERROR(values_.Reserve(allocator, padded_columns() * depth * sizeof(float)));
    for (int64_t column = 0; column < padded_columns(); column += lanes()) {
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      const int64_t count = std::min(lanes(), weights.shape[0] - column);
      if (count != lanes()) std::fill_n(TapsAt(column, 0), depth * lanes(), 0.0F);
      CopyMatrix({weights.as<float>() + column * depth, 1}, depth, {TapsAt(column, 0), lanes()},
                 depth, count);
    }
    return absl::OkStatus();
  }

  int64_t TilesAtOnce() const override { return LazyProduct::kTiles; }

  TileLayout LayoutFor(int64_t tiles) const override {
    return {.tile = LazyProduct::kTileFloats,
            .place = TileLayout::kChunk,
            .chunk = tiles * LazyProduct::kTileFloats,
            .floats = CeilDiv(channels(), TileLayout::kChunk) * tiles * LazyProduct::kTileFloats};
  }

  void Multiply(const Strip& strip, const float* inputs, const TileLayout& layout, int64_t tiles,
                Rows sums) const override {
    for (int64_t column = 0; column < strip.columns; column += lanes()) {
      for (int64_t k = 0; k < channels(); k += TileLayout::kChunk) {
        MultiplyLazily({.inputs = inputs + k / TileLayout::kChunk * layout.chunk,
                        .tiles = tiles,
                        .taps = TapsAt(strip.channel() + column, k),
                        .depth = std::min(TileLayout::kChunk, channels() - k),
                        .adds = k != 0,
                        .sums = sums.At(0, column),
                        .sums_of_tile = kMaxSlab});
      }
    }
  }

  Panels Tap(int64_t slab, int tap, float* scratch) const override {
    const Panels panels = LayoutOf(slab).In(reinterpret_cast<std::byte*>(scratch));
    for (int64_t k = 0; k < channels(); k += panels.block_depth()) {
      for (int64_t column = 0; column < panels.columns(); column += lanes()) {
        const int64_t within = column % panels.WidthAt(0);
        const Rows panel = {reinterpret_cast<float*>(panels.Panel(k, column - within)),
                            panels.WidthAt(column - within)};
        CopyMatrix({TapsAt(slab + column, k) + tap * lanes(), 9 * lanes()}, 1, panel.At(0, within),
                   panels.DepthAt(k), lanes());
      }
    }
    return panels;
  }

  int64_t TapScratchFloats() const override { return channels() * kSlab; }

 private:
  float* TapsAt(int64_t column, int64_t k) const {
    return reinterpret_cast<float*>(values_.data()) + 9 * (column * channels() + k * lanes());
  }

  Buffer values_;
};

}  // namespace

absl::StatusOr<PackedWeightsPtr> WinogradFilters::PackLazy(const Constants& constants,
                                                           const AllocatorPtr& allocator) {
  auto filters = std::make_shared<LazyFilters>(constants);
  TENON_RETURN_IF_ERROR(filters->Pack(constants.inputs[1], allocator));
  return filters;
}

}  // namespace tenon::simd
