// Winograd's filters, transformed at load. Each slab has panels for every place.
#include <algorithm>
#include <array>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/conv/winograd_filters.h"

namespace tenon::simd {
namespace {

// The transform leaves a filter's corners as they are, so only these need a copy of their own.
constexpr std::array kCopiedTaps = {1, 3, 4, 5, 7};
constexpr int64_t kCopiedCount = kCopiedTaps.size();

class TransformedFilters : public WinogradFilters {
 public:
  TransformedFilters(int m, const Constants& constants) : WinogradFilters(m, kMaxSlab, constants) {}

  absl::Status Pack(const View& weights, const AllocatorPtr& allocator) {
    TENON_RETURN_IF_ERROR(values_.Reserve(
        allocator, (places() + kCopiedCount) * padded_columns() * channels() * sizeof(float)));
    // One panel of each tap.
    const int64_t stride = LayoutOf(0).DepthAt(0) * LayoutOf(0).WidthAt(0) + kSkew;
    CountedVector<float> taps(9 * stride);
    for (int64_t slab = 0; slab < padded_columns(); slab += kMaxSlab) {
      const Panels panels = LayoutOf(slab);
      for (int64_t column = 0; column < panels.columns(); column += panels.WidthAt(column)) {
        for (int64_t k = 0; k < channels(); k += panels.block_depth()) {
          TENON_RETURN_IF_ERROR(CheckInterrupt());
          PackPanel(weights, slab, k, column, {taps.data(), stride});
        }
      }
    }
    return absl::OkStatus();
  }

  int64_t TilesAtOnce() const override { return LayoutOf(0).microkernel().tile_rows; }

  TileLayout LayoutFor(int64_t tiles) const override {
    const int64_t tile = RoundUp(channels(), kSkew) + (channels() % 256 == 0 ? kSkew : 0);
    const int64_t place = tiles * tile + kSkew;
    return {.tile = tile, .place = place, .chunk = TileLayout::kChunk, .floats = places() * place};
  }

  void Multiply(const Strip& strip, const float* inputs, const TileLayout& layout, int64_t tiles,
                Rows sums) const override {
    const Panels panels = LayoutOf(strip.slab);
    const int64_t end = strip.begin + RoundUp(strip.columns, lanes());
    std::byte* weights = PlaceAt(strip.slab, 0);
    for (int64_t place = 0; place < places(); ++place, weights += panels.bytes()) {
      panels.In(weights).Multiply(
          {.rows = tiles,
           .a = ConstRows{inputs + place * layout.place, layout.tile}.AsBytes(),
           .c = {sums.At(place, 0).data, kMaxSlab}},
          strip.begin, end, [](int64_t /*column*/, int64_t /*columns*/) {});
    }
  }

  Panels Tap(int64_t slab, int tap, float* /*scratch*/) const override {
    const Panels panels = LayoutOf(slab);
    const int64_t copy = std::ranges::find(kCopiedTaps, tap) - kCopiedTaps.begin();
    if (copy == kCopiedCount)
      return panels.In(PlaceAt(slab, int64_t{m() + 1} * (tap / 6 * (m() + 2) + tap % 3 / 2)));
    // After all the places, so that most runs never touch them.
    return panels.In(PlaceAt(padded_columns(), 0) +
                     slab * kCopiedCount * channels() * sizeof(float) + copy * panels.bytes());
  }

 private:
  std::byte* PlaceAt(int64_t slab, int64_t place) const {
    const int64_t columns = slab * places() + place * std::min(kMaxSlab, padded_columns() - slab);
    return values_.data() + columns * channels() * sizeof(float);
  }

  // `taps` is scratch.
  void PackPanel(const View& weights, int64_t slab, int64_t k, int64_t column, Rows taps) const {
    const Panels first_place = LayoutOf(slab).In(PlaceAt(slab, 0));
    const int64_t width = first_place.WidthAt(column);
    const int64_t size = first_place.DepthAt(k) * width;
    const int64_t count = std::min(width, weights.shape[0] - slab - column);
    if (count != width) std::fill_n(taps.data, 9 * taps.stride, 0.0F);
    for (int64_t i = 0; i < first_place.DepthAt(k); ++i) {
      for (int64_t j = 0; j < count; ++j) {
        const float* filter = weights.as<float>() + ((slab + column + j) * channels() + k + i) * 9;
        for (int64_t tap = 0; tap < 9; ++tap)
          taps.data[tap * taps.stride + i * width + j] = filter[tap];
      }
    }
    const auto panel_in = [&](const Panels& panels) {
      return reinterpret_cast<float*>(panels.Panel(k, column));
    };
    BestWinogradRows(m()).filters({taps.data, taps.stride},
                                  {panel_in(first_place), first_place.columns() * channels()},
                                  size);
    for (const int tap : kCopiedTaps)
      std::copy_n(taps.At(tap, 0).data, size, panel_in(Tap(slab, tap, nullptr)));
  }

  Buffer values_;
};

}  // namespace

absl::StatusOr<PackedWeightsPtr> WinogradFilters::PackTransformed(int m, const Constants& constants,
                                                                  const AllocatorPtr& allocator) {
  auto filters = std::make_shared<TransformedFilters>(m, constants);
  TENON_RETURN_IF_ERROR(filters->Pack(constants.inputs[1], allocator));
  return filters;
}

}  // namespace tenon::simd
