// The arithmetic of the microkernels whose activations are f32, for any format of weights.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FLOAT_MATH_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FLOAT_MATH_INL_H_
#undef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FLOAT_MATH_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FLOAT_MATH_INL_H_
#endif

#include <algorithm>

#include "core/kernels/simd/common/store_tile-inl.h"
#include "core/kernels/simd/product/microkernels/tile_loop-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

template <int kRows, int kVectors>
HWY_INLINE void PrefetchRows(ConstRows rows) {
  TENON_UNROLL
  for (int i = 0; i < kRows; ++i, Forget(rows.data += rows.stride)) {
    TENON_UNROLL
    for (int64_t j = 0; j < kVectors * kLanes; j += 16) __builtin_prefetch(rows.data + j);
  }
}

// GCC 16 would keep one of AVX2's 16 registers at zero for the next tile, and spill sums instead.
HWY_INLINE Floats FreshZero() {
#if HWY_TARGET == HWY_AVX2
  decltype(Floats::raw) raw;
  asm volatile("vxorps %x0, %x0, %x0" : "=x"(raw));
  return Floats{raw};
#else
  return hn::Zero(kFloatTag);
#endif
}

struct FloatMath {
  using Sum = Floats;
  static constexpr int64_t kDepthStep = 1;

  static HWY_INLINE Floats Broadcast(const std::byte* a) {
    return Splat(*reinterpret_cast<const float*>(a));
  }
  static HWY_INLINE void Add(Floats a, Floats weights, Floats& sum) { AddProduct(a, weights, sum); }

  template <int kRows, int kVectors>
  static HWY_INLINE void Begin(const GemmBlock& block, int64_t row, Tile<kRows, kVectors>& tile) {
    tile.ForEach([](Floats& sum, int /*i*/, int64_t /*j*/) HWY_ATTR { sum = FreshZero(); });
    PrefetchRows<kRows, kVectors>({block.c.data + row * block.c.stride, block.c.stride});
    if (block.residual.data != nullptr) PrefetchRows<kRows, kVectors>(block.residual.At(row, 0));
  }

  template <int kRows, int kVectors>
  static HWY_INLINE void Finish(const GemmBlock& block, int64_t row, Tile<kRows, kVectors>& tile) {
    StoreTile(tile,
              {block.start.At(row, 0), block.residual.At(row, 0), block.c.At(row, 0), block.min,
               block.max},
              kRows, block.columns);
  }
};

// Several panels at once give enough independent sums. Meanwhile the next ones are fetched in one
// stream, which is a third faster than leaving it to the CPU. A weight has at most `kBytes`.
template <typename Reader, int kVectors, int kMostVectors, int kBytes, int kRows>
int64_t StreamRows(GemmBlock block, int64_t panel_bytes) {
  constexpr int kPanels =
      std::max(std::min(kSumRegisters * 2 / 3 / kRows, kMostVectors) / kVectors, 1);
  constexpr int64_t kColumns = kPanels * kVectors * kLanes;
  const int64_t columns = block.columns / kColumns * kColumns;
  constexpr int kFetches = std::max<int>(4 * kColumns * kBytes / 64, 1);
  const int64_t bytes = kPanels * panel_bytes;
  const bool ends = columns == block.columns;
  block.columns = kColumns;
  for (int64_t done = 0; done < columns; done += kColumns, block.b += bytes) {
    const Reader panels(block.b, panel_bytes, block.groups);
    Lookahead lookahead = {block.b + bytes, CeilDiv(bytes, std::max<int64_t>(block.depth / 4, 1))};
    if (done + kColumns == columns && ends)
      lookahead = block.upcoming.empty() ? Lookahead{block.b, 0}
                                         : Lookahead{block.upcoming.data(), lookahead.bytes};
    MultiplyTiles<FloatMath, kRows, kPanels * kVectors, kFetches>(block, panels, 0, 1, lookahead);
    block.start = block.start.At(0, kColumns);
    block.residual = block.residual.At(0, kColumns);
    block.c = block.c.At(0, kColumns);
  }
  return columns;
}

// A Microkernel's `stream`.
template <template <int> typename Reader, int kVectors, int kMostVectors, int kBytes, int kMostRows>
int64_t Stream(const GemmBlock& block, int64_t panel_bytes) {
  if (block.rows == kMostRows)
    return StreamRows<Reader<kVectors>, kVectors, kMostVectors, kBytes, kMostRows>(block,
                                                                                   panel_bytes);
  if constexpr (kMostRows > 1)
    return Stream<Reader, kVectors, kMostVectors, kBytes, kMostRows - 1>(block, panel_bytes);
  return 0;
}

// A Microkernel's `widen`.
template <template <int> typename Reader>
void Widen(const GemmBlock& block, float* panel) {
  WithVectorCount<kPanelVectors>(block.columns, [&]<int kVectors>() HWY_ATTR {
    Reader<kVectors> b(block.b, 0, block.groups);
    float* to = panel;
    const auto widen_row = [&](int step) HWY_ATTR {
      TENON_UNROLL
      for (int vector = 0; vector < kVectors; ++vector, to += kLanes)
        Store(b.Get(step, vector), to);
    };
    for (int64_t left = block.depth >> 2; left != 0; --left, b.Advance()) {
      TENON_UNROLL
      for (int step = 0; step < 4; ++step) widen_row(step);
    }
    for (int step = 0; step < (block.depth & 3); ++step) widen_row(step);
  });
}

// For weights that are narrower than f32, which a Reader widens.
template <template <int> typename Reader>
constexpr Microkernel WideningMicrokernel(WeightFormat format,
                                          decltype(Microkernel::narrow) narrow = nullptr) {
  return {
      .instructions = kInstructionSet,
      .weights = format,
      .tile_rows = TileRows(kPanelVectors),
      .panel_width = kPanelVectors * kLanes,
      .lanes = kLanes,
      .widen = Widen<Reader>,
      .stream = Stream<Reader, kPanelVectors, /*kMostVectors=*/4, /*kBytes=*/2, /*kMostRows=*/4>,
      .narrow = narrow};
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
