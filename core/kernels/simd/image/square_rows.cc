// The filter of two taps each way, in one pass from the source.
#include <algorithm>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/image/filter_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/square_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/filter_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// The two pixels at each block's start.
struct PixelPairs {
  FilterFloats left;
  FilterFloats right;
};

HWY_INLINE PixelPairs LoadPairs(const float* row, const Starts& starts, int64_t channels) {
  return {LoadAt(FilterTag(), row, starts), LoadAt(FilterTag(), row + channels, starts)};
}

HWY_INLINE PixelPairs LoadPairs(const uint8_t* row, const Starts& starts, int64_t channels) {
  const hn::Repartition<uint8_t, FilterTag> bytes;
  const hn::RebindToSigned<FilterTag> ints;
  const auto both = LoadAt(bytes, row, starts);
  const auto pixel = [&](int64_t start) HWY_ATTR {
    // An index with its high bit set gives 0, which widens each channel.
    const auto indices = hn::Add(hn::Dup128VecFromValues(ints, 0, 1, 2, 3),
                                 hn::Set(ints, static_cast<int32_t>(0x80808000 + start)));
    return hn::ConvertTo(FilterTag(),
                         hn::BitCast(ints, PickBytes(both, hn::BitCast(bytes, indices))));
  };
  return {pixel(0), pixel(channels)};
}

template <typename T>
HWY_INLINE PixelPairs BlendDown(const T* upper, const T* lower, const Starts& starts,
                                int64_t channels, FilterFloats above, FilterFloats below) {
  const auto blend = [&](FilterFloats top, FilterFloats bottom)
                         HWY_ATTR { return hn::MulAdd(bottom, below, hn::Mul(top, above)); };
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // One load holds both pixels of a pair, and they are parted after the blend.
  if constexpr (std::is_same_v<T, float>) {
    const auto two_pairs = [&](const float* row, int i) HWY_ATTR {
      const hn::Half<FilterTag> half;
      return hn::Combine(FilterTag(), hn::LoadU(half, row + starts[i + 1]),
                         hn::LoadU(half, row + starts[i]));
    };
    const FilterFloats early = blend(two_pairs(upper, 0), two_pairs(lower, 0));
    const FilterFloats late = blend(two_pairs(upper, 2), two_pairs(lower, 2));
    static constexpr auto kLefts =
        LaneOrder([](int lane) { return lane + lane / kGroup * kGroup; });
    return {PickLanes(early, late, kLefts, 0), PickLanes(early, late, kLefts, channels)};
  }
#endif
  const PixelPairs top = LoadPairs(upper, starts, channels);
  const PixelPairs bottom = LoadPairs(lower, starts, channels);
  return {blend(top.left, bottom.left), blend(top.right, bottom.right)};
}

template <typename T>
HWY_FLATTEN void Squares(const ColumnFilter& filter, const SquareRows& rows, NextRows next,
                         int64_t width, float* out) {
  const FilterTag d;
  const int64_t channels = filter.channels;
  const int32_t* offsets = filter.offsets.data();
  const float* weights = filter.weights.data();
  const auto* upper = static_cast<const T*>(rows.pixels[0]);
  const auto* lower = static_cast<const T*>(rows.pixels[1]);
  const int64_t count = rows.count;
  const FilterFloats above = hn::Set(d, rows.weights[0]);
  const FilterFloats below = hn::Set(d, rows.weights[1]);
  const auto blend = [&](const T* top_row, const T* bottom_row, const Starts& starts,
                         FilterFloats group) HWY_ATTR {
    const auto [left, right] = BlendDown(top_row, bottom_row, starts, channels, above, below);
    return hn::MulAdd(right, hn::Broadcast<1>(group), hn::Mul(left, hn::Broadcast<0>(group)));
  };
  constexpr int64_t kMostReach = 16;
  const int64_t reach = sizeof(T) == 1 ? kMostReach : 2 * kGroup;
  int64_t x = 0;
  for (; x + kFilterBlocks < width; x += kFilterBlocks) {
    const Starts starts = StartsAt(offsets + x);
    int64_t furthest = 0;
#pragma GCC unroll 4
    for (const int64_t start : starts) furthest = std::max(furthest, start);
    if (furthest + reach > count) break;
    PrefetchFor<kFilterBlocks>(next, offsets + x);
    const FilterFloats pixels = blend(upper, lower, starts, hn::LoadU(d, weights + x * kGroup));
    channels == 3 ? StoreBlocks<3>(pixels, out + x * 3) : StoreBlocks<4>(pixels, out + x * 4);
  }
  for (; x < width; ++x) {
    T taps[2][kMostReach] = {};
    float pixels[kFilterLanes];
    std::copy_n(upper + offsets[x], std::min(reach, count - offsets[x]), taps[0]);
    std::copy_n(lower + offsets[x], std::min(reach, count - offsets[x]), taps[1]);
    hn::StoreU(blend(taps[0], taps[1], {}, hn::LoadDup128(d, weights + x * kGroup)), d, pixels);
    std::copy_n(pixels, channels, out + x * channels);
  }
}

FilterSquares ChooseSquares(DType dtype) {
  // SSE2 has no instruction to pick bytes.
  if (dtype == DType::kU8 && HWY_TARGET != HWY_SSE2) return Squares<uint8_t>;
  return dtype == DType::kF32 ? Squares<float> : nullptr;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseSquares);

FilterSquares FilterSquaresFor(DType dtype) { return TENON_DISPATCH(ChooseSquares)(dtype); }

}  // namespace tenon::simd
#endif
