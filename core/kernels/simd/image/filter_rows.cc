// An output's taps are neighbours in the row, so they are loaded as 128-bit blocks and never
// gathered: a block holds four taps of one channel, or one tap of up to four channels.
#include "core/kernels/simd/image/filter_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/filter_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// This must follow foreach_target.h.
#include "core/kernels/simd/image/filter_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <bool kOneGroup>
HWY_FLATTEN void FilterOneChannel(const ColumnFilter& filter, const float* in, NextRows next,
                                  float* out) {
  const FilterTag d;
  const int64_t length = filter.length;
  const int64_t taps = kOneGroup ? kGroup : filter.taps;
  const int32_t* offsets = filter.offsets.data();
  const float* all_weights = filter.weights.data();
  static constexpr auto kOrder =
      LaneOrder([](int lane) { return lane % kFilterBlocks * kGroup + lane / kFilterBlocks; });
  const auto order = hn::SetTableIndices(d, kOrder.data());
  for (int64_t x = 0; x < length; x += kFilterLanes) {
    PrefetchFor<kFilterLanes>(next, offsets + x);
    FilterFloats sums[4];
    const float* weights = all_weights + x * kGroup;
    const auto pixels = [&](int64_t i, int64_t tap) HWY_ATTR {
      return LoadAt(d, in + tap, StartsAt(offsets + x + i * kFilterBlocks));
    };
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
      sums[i] = hn::Mul(pixels(i, 0), hn::LoadU(d, weights + i * kFilterLanes));
    for (int64_t tap = kGroup; tap < taps; tap += kGroup) {
      weights += length * kGroup;
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        sums[i] = hn::MulAdd(pixels(i, tap), hn::LoadU(d, weights + i * kFilterLanes), sums[i]);
      }
    }
    const FilterFloats sum = SumBlocks(d, sums[0], sums[1], sums[2], sums[3]);
    hn::StoreU(hn::TableLookupLanes(sum, order), d, out + x);
  }
}

// Block b of vector t is tap t of the vector's output b.
struct TapGroup {
  FilterFloats of[kGroup];
};

template <int kChannels, int kTaps>
HWY_INLINE TapGroup LoadTaps(const float* row, const Starts& starts) {
  TapGroup taps{};
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // One load holds all four taps of an output, and shuffles are cheaper than sixteen loads.
  if constexpr (kTaps > 2) {
#pragma GCC unroll 2
    for (int64_t tap = 0; tap < kGroup; tap += 2) {
      // Two taps of two outputs.
      static constexpr auto kOrder = LaneOrder([](int lane) {
        return lane / kGroup % 2 * kFilterLanes + lane / (2 * kGroup) * kChannels + lane % kGroup;
      });
      const auto pair = [&](int first) HWY_ATTR {
        return PickLanes(hn::LoadU(FilterTag(), row + starts[first]),
                         hn::LoadU(FilterTag(), row + starts[first + 1]), kOrder, tap * kChannels);
      };
      taps.of[tap] = hn::ConcatLowerLower(FilterTag(), pair(2), pair(0));
      taps.of[tap + 1] = hn::ConcatUpperUpper(FilterTag(), pair(2), pair(0));
    }
    return taps;
  }
#endif
#pragma GCC unroll 4
  for (int64_t tap = 0; tap < kTaps; ++tap)
    taps.of[tap] = LoadAt(FilterTag(), row + tap * kChannels, starts);
  return taps;
}

template <int kChannels, int kTaps>
HWY_INLINE FilterFloats SumTaps(const float* row, const Starts& starts, const float* weights) {
  const TapGroup taps = LoadTaps<kChannels, kTaps>(row, starts);
  const FilterFloats group = hn::LoadU(FilterTag(), weights);
  FilterFloats sum = hn::Mul(taps.of[0], hn::Broadcast<0>(group));
  if constexpr (kTaps > 1) sum = hn::MulAdd(taps.of[1], hn::Broadcast<1>(group), sum);
  if constexpr (kTaps > 2) sum = hn::MulAdd(taps.of[2], hn::Broadcast<2>(group), sum);
  if constexpr (kTaps > 3) sum = hn::MulAdd(taps.of[3], hn::Broadcast<3>(group), sum);
  return sum;
}

// The taps are whole groups, if kGroups, and then kRest more.
template <int64_t kChannels, bool kGroups, int kRest>
HWY_FLATTEN void FilterPixels(const ColumnFilter& filter, const float* in, NextRows next,
                              float* out) {
  const FilterTag d;
  const int64_t length = filter.length;
  const int64_t groups = kGroups ? (filter.taps - kRest + 1) / kGroup : 0;
  const int32_t* offsets = filter.offsets.data();
  const float* all_weights = filter.weights.data();
#pragma GCC unroll 2
  for (int64_t x = 0; x < length; x += kFilterBlocks) {
    PrefetchFor<kFilterBlocks>(next, offsets + x);
    const Starts starts = StartsAt(offsets + x);
    const float* row = in;
    const float* weights = all_weights + x * kGroup;
    FilterFloats sum = hn::Zero(d);
    for (int64_t group = 0; group < groups; ++group) {
      sum = hn::Add(sum, SumTaps<kChannels, kGroup>(row, starts, weights));
      row += kGroup * kChannels;
      weights += length * kGroup;
    }
    if constexpr (kRest != 0) {
      const FilterFloats rest = SumTaps<kChannels, kRest>(row, starts, weights);
      sum = kGroups ? hn::Add(sum, rest) : rest;
    }
    StoreBlocks<kChannels>(sum, out + x * kChannels);
  }
}

void FilterManyChannels(const ColumnFilter& filter, const float* in, NextRows /*next*/,
                        float* out) {
  const FilterTag d;
  const int64_t channels = filter.channels;
  for (int64_t x = 0; x < filter.length; ++x, out += channels) {
    for (int64_t tap = 0; tap < filter.taps; tap += 2) {
      const float* weights =
          &filter.weights[(tap / kGroup * filter.length + x) * kGroup + tap % kGroup];
      const FilterFloats left = hn::Set(d, weights[0]);
      const FilterFloats right = hn::Set(d, weights[1]);
      const float* from = in + filter.offsets[x] + tap * channels;
      for (int64_t c = 0; c < channels; c += kFilterLanes) {
        FilterFloats sum = tap == 0 ? hn::Zero(d) : hn::LoadU(d, out + c);
        sum = hn::MulAdd(left, hn::LoadU(d, from + c), sum);
        hn::StoreU(hn::MulAdd(right, hn::LoadU(d, from + channels + c), sum), d, out + c);
      }
    }
  }
}

template <int64_t kChannels>
FilterColumns ChoosePixels(int64_t taps) {
  if (taps == 1) return FilterPixels<kChannels, false, 1>;
  if (taps == 2) return FilterPixels<kChannels, false, 2>;
  if (taps == 3) return FilterPixels<kChannels, false, 3>;
  if (taps == 4) return FilterPixels<kChannels, false, 4>;
  const bool half_group = taps % kGroup == 1 || taps % kGroup == 2;
  return half_group ? FilterPixels<kChannels, true, 2> : FilterPixels<kChannels, true, 0>;
}

FilterColumns ChooseFilter(int64_t channels, int64_t taps) {
  if (channels == 1) return taps <= kGroup ? FilterOneChannel<true> : FilterOneChannel<false>;
  if (channels == 2) return ChoosePixels<2>(taps);
  if (channels == 3) return ChoosePixels<3>(taps);
  return channels == 4 ? ChoosePixels<4>(taps) : FilterManyChannels;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseFilter);

FilterColumns FilterColumnsFor(const ColumnFilter& filter) {
  return TENON_DISPATCH(ChooseFilter)(filter.channels, filter.taps);
}

}  // namespace tenon::simd
#endif
