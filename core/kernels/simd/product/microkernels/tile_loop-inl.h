// The loops of every microkernel whose step takes 32 bits of each row of A, and a vector of B for
// each vector of sums. Two small types say the rest:
//
//   Math     Sum, kDepthStep, Broadcast(address), Add(a, weights, sum), Begin and Finish of a tile
//   Reader   Reader(panel, bytes to the next panel, groups), Get(step, vector), and Advance(),
//            which moves on by four steps

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_TILE_LOOP_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_TILE_LOOP_INL_H_
#undef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_TILE_LOOP_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_TILE_LOOP_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "core/kernels/simd/product/microkernel.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// The default tile has six rows of this many vectors.
inline constexpr int kPanelVectors = kSumRegisters / 6;

constexpr int TileRows(int vectors) { return std::min(kSumRegisters / vectors, 12); }

// Weights come from memory, and the first tile of a panel would wait for them. So the tiles of one
// panel share the prefetching of the next.
struct Lookahead {
  const std::byte* next = nullptr;
  int64_t bytes = 0;  // For every four steps.
};

// Of the two operands, the one that takes fewer registers is loaded first.
template <typename Math, int kRows, int kVectors, typename Reader>
HWY_INLINE void AddStep(const RowCursor<std::byte, kRows>& a, const Reader& b, int step,
                        Tile<kRows, kVectors, typename Math::Sum>& tile) {
  if constexpr (kRows < kVectors) {
    decltype(Math::Broadcast(nullptr)) factors[kRows];
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row) factors[row] = Math::Broadcast(a.Row(row) + 4 * step);
    TENON_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      const auto weights = b.Get(step, vector);
      TENON_UNROLL
      for (int row = 0; row < kRows; ++row)
        Math::Add(factors[row], weights, tile.sums[row][vector]);
    }
  } else {
    decltype(b.Get(0, 0)) weights[kVectors];
    TENON_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) weights[vector] = b.Get(step, vector);
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row) {
      const auto factor = Math::Broadcast(a.Row(row) + 4 * step);
      TENON_UNROLL
      for (int vector = 0; vector < kVectors; ++vector)
        Math::Add(factor, weights[vector], tile.sums[row][vector]);
    }
  }
}

// `kFetches` is how many cache lines it may prefetch in four steps.
template <typename Math, int kRows, int kVectors, int kFetches, typename Reader>
HWY_NOINLINE HWY_FLATTEN void MultiplyTiles(const GemmBlock& block, const Reader& panel,
                                            int64_t row, int64_t tiles, Lookahead& lookahead) {
  const int64_t steps = CeilDiv<int64_t>(block.depth, Math::kDepthStep);
  const int64_t fetch_stride = std::min<int64_t>(lookahead.bytes / std::max(kFetches, 1), 64);
  const std::byte* next = lookahead.next;
  for (; tiles > 0; --tiles, row += kRows) {
    Tile<kRows, kVectors, typename Math::Sum> tile;
    Math::Begin(block, row, tile);
    RowCursor<std::byte, kRows> a(block.a.data + row * block.a.stride, block.a.stride);
    Reader b = panel;
    for (int64_t left = steps >> 2; left != 0; --left, a.Advance(16), b.Advance()) {
      TENON_UNROLL
      for (int step = 0; step < 4; ++step) {
        TENON_UNROLL
        for (int i = step * kFetches / 4; i < (step + 1) * kFetches / 4; ++i) {
          PrefetchToL2(next);
          Forget(next += fetch_stride);
        }
        AddStep<Math>(a, b, step, tile);
      }
    }
    _Pragma("GCC unroll 1") for (int step = 0; step < (steps & 3); ++step)
        AddStep<Math>(a, b, step, tile);
    Math::Finish(block, row, tile);
  }
  lookahead.next = next;
}

// Calls `run<vectors>()` for the vectors that so many columns take.
template <int kMostVectors, typename Run>
HWY_INLINE void WithVectorCount(int64_t columns, const Run& run) {
  if constexpr (kMostVectors > 1) {
    if (columns <= (kMostVectors - 1) * kLanes)
      return WithVectorCount<kMostVectors - 1>(columns, run);
  }
  run.template operator()<kMostVectors>();
}

// A Microkernel's `multiply`. A narrower panel takes taller tiles.
template <typename Math, template <int> typename Reader, int kMostVectors>
void MultiplyPanel(const GemmBlock& block) {
  WithVectorCount<kMostVectors>(block.columns, [&]<int kVectors>() HWY_ATTR {
    constexpr int kHeight = TileRows(kVectors);
    constexpr int kRowLines = std::max<int>(kVectors * kLanes / 16, 1);
    // Small enough for a 32-bit division, which is the faster one.
    const auto rounds = static_cast<uint32_t>(std::clamp<int64_t>(
        CeilDiv<int64_t>(block.rows, kHeight) * (block.depth / Math::kDepthStep / 4), 1, 1 << 30));
    Lookahead lookahead = {block.upcoming.data(),
                           CeilDiv(static_cast<uint32_t>(block.upcoming.size()), rounds)};
    const Reader<kVectors> panel(block.b, 0, block.groups);
    ForEachTileHeight<kHeight>(block.rows, [&]<int kRows>(int64_t first, int64_t tiles) HWY_ATTR {
      // Where tiles are lower than they could be, there are few to share the prefetching.
      constexpr int kFetches = (kRows == kHeight ? 1 : 2) * kRowLines;
      MultiplyTiles<Math, kRows, kVectors, kFetches>(block, panel, first, tiles, lookahead);
    });
  });
}

// For weights that are used as they are stored, 32 bits for each column and step. `load` takes
// their address. Vectors past a panel's lie in the next panels.
template <int kVectors, auto kLoad, int kBytes = 4>
class PlainReader {
 public:
  PlainReader(const std::byte* panel, int64_t panel_bytes, const Groups& /*groups*/)
      : row_(panel), panel_bytes_(panel_bytes) {}

  HWY_INLINE auto Get(int step, int vector) const {
    return kLoad(row_ + vector / kVectors * panel_bytes_ +
                 (step * kVectors + vector % kVectors) * kLanes * kBytes);
  }
  HWY_INLINE void Advance() { Forget(row_ += 4 * kVectors * kLanes * kBytes); }

 private:
  const std::byte* row_;
  int64_t panel_bytes_;
};

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
