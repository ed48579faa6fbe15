// A tile of sums that stays in registers: the heart of every f32 product.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_TILE_INL_H_
#endif

#include <algorithm>
#include <cstdint>

#include "core/kernels/simd/common/math-inl.h"
#include "core/kernels/simd/common/rows.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// Unrolls a loop over a tile's registers, without which they would be an array in memory.
#undef TENON_UNROLL
#define TENON_UNROLL _Pragma("GCC unroll 16")

// Two vectors by six rows fill 12 of 16 registers, and leave room for the operands.
inline constexpr int64_t kPanel = 2 * kLanes;
inline constexpr int kTileRows = 6;
// The cache lines that a row of a panel takes.
inline constexpr int kPanelLines = (kPanel + 15) / 16;

HWY_INLINE Floats Load(const float* from) { return hn::LoadU(kFloatTag, from); }
HWY_INLINE void Store(Floats values, float* to) { hn::StoreU(values, kFloatTag, to); }

// Stores the first `count` lanes, or all if there are fewer.
HWY_INLINE void StoreUpTo(Floats values, float* to, int64_t count) {
  if (HWY_LIKELY(count >= kLanes)) return Store(values, to);
  hn::StoreN(values, kFloatTag, to, count);
}

HWY_INLINE Floats LoadUpTo(const float* from, int64_t count) {
  return HWY_LIKELY(count >= kLanes) ? Load(from) : hn::LoadN(kFloatTag, from, count);
}

HWY_INLINE void PrefetchToL2(const void* address) { __builtin_prefetch(address, 0, 2); }

// Left to choose among the forms of this instruction, GCC moves sums between registers.
HWY_INLINE void AddProduct(Floats a, Floats b, Floats& sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("vfmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
#else
  sum = hn::MulAdd(a, b, sum);
#endif
}

// Hides from the compiler how a value came about.
template <typename T>
HWY_INLINE void Forget(T& value) {
  asm("" : "+r"(value));
}

// Six rows through two pointers and a stride, which x86's addressing can scale. GCC would keep an
// offset for every row and unrolled step, and spill them.
template <typename T>
struct RowCursor {
  RowCursor(const T* first, int64_t stride)
      : upper(first), lower(first + 3 * stride), bytes(stride * sizeof(T)) {}

  HWY_INLINE const T* Row(int row) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(row < 3 ? upper : lower) +
                                      row % 3 * bytes);
  }
  HWY_INLINE void Advance(int64_t count) {
    Forget(upper += count);
    Forget(lower += count);
    Forget(bytes);
  }

  const T* upper;
  const T* lower;
  int64_t bytes;
};

template <int kRows, int kVectors>
struct Tile {
  // Calls `visit(sum, row, column)` for each vector.
  template <typename Visitor>
  HWY_INLINE void ForEach(const Visitor& visit) {
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row) {
      TENON_UNROLL
      for (int vector = 0; vector < kVectors; ++vector)
        visit(sums[row][vector], row, vector * kLanes);
    }
  }

  // Adds one column of A times one row of B. Vectors past a panel's two lie in the next panels.
  HWY_INLINE void Add(const RowCursor<float>& a, int k, const float* b, int64_t panel_stride = 0) {
    Floats weights[kVectors];
    TENON_UNROLL
    for (int vector = 0; vector < kVectors; ++vector) {
      weights[vector] = Load(b + vector / 2 * panel_stride + vector % 2 * kLanes);
    }
    TENON_UNROLL
    for (int row = 0; row < kRows; ++row) {
      const Floats factor = Splat(a.Row(row)[k]);
      TENON_UNROLL
      for (int vector = 0; vector < kVectors; ++vector) {
        AddProduct(factor, weights[vector], sums[row][vector]);
      }
    }
  }

  Floats sums[kRows][kVectors];
};

// Calls `visit(sum, address)` for each vector of a tile, and moves on to the next tile's rows.
template <int kRows, int kVectors, typename T, typename Visitor>
HWY_INLINE void Sweep(Tile<kRows, kVectors>& tile, RowsOf<T>& rows, const Visitor& visit) {
  tile.ForEach([&](Floats& sum, int /*row*/, int64_t column) HWY_ATTR {
    visit(sum, rows.data + column);
    if (column == (kVectors - 1) * kLanes) Forget(rows.data += rows.stride);
  });
}

// Cuts rows into tiles of nearly equal height, since a low one would wait on its own sums. Calls
// `run<kRows>(first row, number of such tiles)`.
template <typename Run>
HWY_INLINE void ForEachTileHeight(int64_t rows, const Run& run) {
  const int64_t tiles = (rows + kTileRows - 1) / kTileRows;
  const int64_t height = (rows + tiles - 1) / tiles;
  const int64_t tall = rows - (height - 1) * tiles;
  const auto run_some = [&](int64_t each, int64_t first, int64_t count) HWY_ATTR {
    if (each == 6) return run.template operator()<6>(first, count);
    if (each == 5) return run.template operator()<5>(first, count);
    if (each == 4) return run.template operator()<4>(first, count);
    if (each == 3) return run.template operator()<3>(first, count);
    if (each == 2) return run.template operator()<2>(first, count);
    run.template operator()<1>(first, count);
  };
  run_some(height, 0, tall);
  if (tall != tiles) run_some(height - 1, height * tall, tiles - tall);
}

// For x from kLeastExponent to 88, or NaN. Nothing else gives a meaningful result.
HWY_INLINE Floats QuickExp(Floats x) {
  const hn::RebindToSigned<FloatTag> ints;
  // Adding this leaves the whole number, with f32's exponent bias, in the lowest bits.
  const Floats rounder = Splat(0x1.8p23F + 127);
  const Floats shifted = hn::MulAdd(x, Splat(std::numbers::log2e_v<float>), rounder);
  const Floats rest =
      hn::NegMulAdd(hn::Sub(shifted, rounder), Splat(std::numbers::ln2_v<float>), x);
  // A minimax fit on [-ln 2 / 2, ln 2 / 2].
  const Floats mantissa = Polynomial(rest, 0.00829031464F, 0.0418979303F, 0.166676362F,
                                     0.499991495F, 0.999999707F, 1.0F);
  return hn::Mul(mantissa, hn::BitCast(kFloatTag, hn::ShiftLeft<23>(hn::BitCast(ints, shifted))));
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
