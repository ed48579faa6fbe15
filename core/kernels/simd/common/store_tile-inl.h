// A tile's way out of the registers: two addends, a clamp, and stores that end with the result.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_STORE_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_STORE_TILE_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_STORE_TILE_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_STORE_TILE_INL_H_
#endif

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// to = clamp(sums + start + residual). Either addend may be null.
struct TileTarget {
  ConstRows start;
  ConstRows residual;
  Rows to;
  float min;
  float max;
};

// Of a row's last vector. AVX-512's masks cost nothing; elsewhere the vector must be whole.
class LastVector {
 public:
#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2
  static constexpr bool kMayBePartial = true;

  HWY_INLINE explicit LastVector(int64_t count)
      : mask_(hn::FirstN(kFloatTag, std::min(count, kLanes))) {}
  HWY_INLINE Floats Get(const float* from) const { return hn::MaskedLoad(mask_, kFloatTag, from); }
  HWY_INLINE void Put(Floats values, float* to) const {
    hn::BlendedStore(values, mask_, kFloatTag, to);
  }

 private:
  hn::Mask<FloatTag> mask_;
#else
  static constexpr bool kMayBePartial = false;

  explicit LastVector(int64_t /*count*/) {}
  static HWY_INLINE Floats Get(const float* from) { return Load(from); }
  static HWY_INLINE void Put(Floats values, float* to) { Store(values, to); }
#endif
};

HWY_NOINLINE inline void StoreRagged(ConstRows sums, const TileTarget& given, int64_t rows,
                                     int64_t columns) {
  const TileTarget target = given;  // Stores could change the original.
  const auto store_column = [&](int64_t j, int64_t count) HWY_ATTR {
    for (int64_t row = 0; row < rows; ++row) {
      Floats sum = Load(sums.data + row * sums.stride + j);
      const auto add = [&](ConstRows addend) HWY_ATTR {
        if (addend.data != nullptr)
          sum = hn::Add(sum, LoadSome<float>(addend.data + row * addend.stride + j, count));
      };
      add(target.start);
      add(target.residual);
      StoreSome(Between(sum, Splat(target.min), Splat(target.max)),
                target.to.data + row * target.to.stride + j, count);
    }
  };
  for (int64_t j = 0; j < columns; j += kLanes) store_column(j, columns - j);
}

template <int kRows, int kVectors>
HWY_INLINE void AddRows(Tile<kRows, kVectors>& tile, ConstRows addend, int64_t rows,
                        LastVector last) {
  if (addend.data == nullptr) return;
  tile.ForEach([&](Floats& sum, int row, int64_t column) HWY_ATTR {
    if (HWY_UNLIKELY(row >= rows)) return;
    const bool is_last = column == (kVectors - 1) * kLanes;
    sum = hn::Add(sum, is_last ? last.Get(addend.data + column) : Load(addend.data + column));
    if (is_last) Forget(addend.data += addend.stride);
  });
}

// Stores up to so many rows and columns. The columns reach into the tile's last vector.
template <int kRows, int kVectors>
HWY_INLINE void StoreTile(Tile<kRows, kVectors>& tile, TileTarget target, int64_t rows,
                          int64_t columns) {
  constexpr int64_t kWidth = kVectors * kLanes;
  if (!LastVector::kMayBePartial && HWY_UNLIKELY(columns < kWidth)) {
    float sums[kRows * kWidth];
    tile.ForEach([&](Floats& sum, int i, int64_t j)
                     HWY_ATTR { Store(sum, sums + i * kWidth + j); });
    return StoreRagged({sums, kWidth}, TileTarget(target), std::min<int64_t>(rows, kRows), columns);
  }
  const LastVector last(columns - (kWidth - kLanes));
  // Added last, so that a long product is a sum of sums, which rounds far less.
  AddRows(tile, target.start, rows, last);
  AddRows(tile, target.residual, rows, last);
  if (const float min = target.min; min != -std::numeric_limits<float>::infinity())
    tile.ForEach([=](Floats& sum, int, int64_t) HWY_ATTR { sum = AtLeast(sum, Splat(min)); });
  if (const float max = target.max; max != std::numeric_limits<float>::infinity())
    tile.ForEach([=](Floats& sum, int, int64_t) HWY_ATTR { sum = AtMost(sum, Splat(max)); });
  Rows to = target.to;
  tile.ForEach([&](Floats& sum, int row, int64_t column) HWY_ATTR {
    if (HWY_UNLIKELY(row >= rows)) return;
    if (column != kWidth - kLanes) return Store(sum, to.data + column);
    last.Put(sum, to.data + column);
    Forget(to.data += to.stride);
  });
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
