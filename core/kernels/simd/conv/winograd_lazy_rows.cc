#include "core/kernels/simd/conv/winograd_lazy_rows.h"

#include <algorithm>
#include <numbers>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/winograd_lazy_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// As many places of a row as have registers for their sums.
constexpr int kPlaces = kSumRegisters / LazyProduct::kTiles;

// One of the six values that FourOutputs::Filter gives, by the same arithmetic.
template <int kIndex>
HWY_INLINE Floats Transformed(Floats first, Floats middle, Floats last) {
  if constexpr (kIndex == 0) return first;
  if constexpr (kIndex == 5) return last;
  const Floats even = hn::MulAdd(last, Splat(kIndex < 3 ? 0.5F : 2), first);
  const Floats point = Splat(std::numbers::sqrt2_v<float> / (kIndex < 3 ? 2 : 1));
  return kIndex % 2 == 1 ? hn::MulAdd(middle, point, even) : hn::NegMulAdd(middle, point, even);
}

template <int kFirst, int kPlace = 0, int kTiles>
HWY_INLINE void AddPlaces(const float* inputs, Floats left, Floats middle, Floats right,
                          Tile<kTiles, kPlaces>& tile) {
  const Floats weights = Transformed<kFirst + kPlace>(left, middle, right);
  TENON_UNROLL
  for (int i = 0; i < kTiles; ++i) {
    const float input = inputs[i * LazyProduct::kTileFloats + kPlace * TileLayout::kChunk];
    tile.sums[i][kPlace] = hn::MulAdd(Splat(input), weights, tile.sums[i][kPlace]);
  }
  if constexpr (kPlace + 1 < kPlaces)
    AddPlaces<kFirst, kPlace + 1>(inputs, left, middle, right, tile);
}

// The places of row `kRow` from column `kFirst` on, and then all that follow.
template <int kTiles, int kRow = 0, int kFirst = 0>
HWY_NOINLINE HWY_FLATTEN void MultiplyPlaces(const LazyProduct& product, int64_t first_tile,
                                             const float*& upcoming, int64_t fetch_stride) {
  constexpr int kPlace = 6 * kRow + kFirst;
  Tile<kTiles, kPlaces> tile;
  tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = hn::Zero(kFloatTag); });
  const float* inputs =
      product.inputs + first_tile * LazyProduct::kTileFloats + kPlace * TileLayout::kChunk;
  const float* next = upcoming;
  const float* taps = product.taps;
  for (int64_t left = product.depth; left > 0; --left, ++inputs, taps += 9 * kLanes) {
    PrefetchToL2(next += fetch_stride);
    if constexpr (kLanes == 16) PrefetchToL2(next += fetch_stride);
    Floats row[3];
    TENON_UNROLL
    for (int x = 0; x < 3; ++x) {
      row[x] = Transformed<kRow>(Load(taps + x * kLanes), Load(taps + (3 + x) * kLanes),
                                 Load(taps + (6 + x) * kLanes));
    }
    AddPlaces<kFirst>(inputs, row[0], row[1], row[2], tile);
  }
  upcoming = next;
  const Rows sums = product.sums.At(kPlace, first_tile * product.sums_of_tile);
  const int64_t sums_of_tile = product.sums_of_tile;
  const bool adds = product.adds;
  tile.ForEach([=](Floats& sum, int i, int64_t j) HWY_ATTR {
    float* to = sums.data + j / kLanes * sums.stride + i * sums_of_tile;
    Store(adds ? hn::Add(sum, Load(to)) : sum, to);
  });
  if constexpr (kPlace + kPlaces < 36) {
    MultiplyPlaces<kTiles, (kPlace + kPlaces) / 6, (kPlace + kPlaces) % 6>(product, first_tile,
                                                                           upcoming, fetch_stride);
  }
}

}  // namespace

bool TakesWholeRows() { return kPlaces == 6; }

void MultiplyAllPlaces(const LazyProduct& product) {
  constexpr int64_t kTiles = LazyProduct::kTiles;
  const int64_t passes = product.tiles / kTiles + product.tiles % kTiles;
  const int64_t fetches = passes * 36 / kPlaces * (kLanes == 16 ? 2 : 1);
  const int64_t fetch_stride = (9 * kLanes + fetches - 1) / fetches;
  const float* upcoming = product.taps + product.depth * 9 * kLanes;
  int64_t tile = 0;
  for (; tile + kTiles <= product.tiles; tile += kTiles)
    MultiplyPlaces<kTiles>(product, tile, upcoming, fetch_stride);
  for (; tile < product.tiles; ++tile) MultiplyPlaces<1>(product, tile, upcoming, fetch_stride);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(TakesWholeRows);
HWY_EXPORT(MultiplyAllPlaces);

bool LazyProductHasRegisters() { return TENON_DISPATCH(TakesWholeRows)(); }

void MultiplyLazily(const LazyProduct& product) { TENON_DISPATCH(MultiplyAllPlaces)(product); }

}  // namespace tenon::simd
#endif
