// An output's taps are neighbours in the row, so they are loaded as 128-bit blocks and never
// gathered: a block holds four taps of one channel, or one tap of up to four channels.
#include "core/kernels/simd/image/filter_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/image/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/filter_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<float, 8>;
using V = hn::Vec<D>;
constexpr int64_t kLanes = hn::MaxLanes(D());
constexpr int64_t kGroup = ColumnFilter::kGroup;
constexpr int64_t kBlocks = kLanes / kGroup;

template <class Tag = D>
HWY_INLINE void StoreBlocks(hn::Vec<Tag> pixels, int64_t channels, float* out) {
  if constexpr (hn::MaxLanes(Tag()) == kGroup) {
    hn::StoreU(pixels, Tag(), out);
  } else {
    const hn::Half<Tag> half;
    hn::StoreU(hn::LowerHalf(half, pixels), half, out);
    hn::StoreU(hn::UpperHalf(half, pixels), half, out + channels);
  }
}

HWY_INLINE void PrefetchAt(const NextRows& next, int64_t element) {
  if (next[0] == 0) return;
  Prefetch(next[0] + element * sizeof(float));
  Prefetch(next[1] + element * sizeof(float));
}

template <bool kOneGroup>
void FilterOneChannel(const ColumnFilter& filter, const float* in, NextRows next, float* out) {
  const D d;
  const int64_t length = filter.length;
  const int64_t taps = kOneGroup ? kGroup : filter.taps;
  const int32_t* offsets = filter.offsets.data();
  const float* all_weights = filter.weights.data();
  alignas(32) static constexpr int32_t kOrder[2][8] = {{0, 1, 2, 3}, {0, 4, 1, 5, 2, 6, 3, 7}};
  const auto order = hn::SetTableIndices(d, kOrder[kBlocks - 1]);
  for (int64_t x = 0; x < length; x += kLanes) {
    PrefetchAt(next, offsets[x]);
    V sums[4];
    const float* weights = all_weights + x * kGroup;
    const auto pixels = [&](int64_t i, int64_t tap) HWY_ATTR {
      const int32_t* at = offsets + x + i * kBlocks;
      return LoadBlocks(d, in + tap + at[0], in + tap + at[kBlocks - 1]);
    };
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) sums[i] = hn::Mul(pixels(i, 0), hn::LoadU(d, weights + i * kLanes));
    for (int64_t tap = kGroup; tap < taps; tap += kGroup) {
      weights += length * kGroup;
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        sums[i] = hn::MulAdd(pixels(i, tap), hn::LoadU(d, weights + i * kLanes), sums[i]);
      }
    }
    const V sum = SumBlocks(d, sums[0], sums[1], sums[2], sums[3]);
    hn::StoreU(hn::TableLookupLanes(sum, order), d, out + x);
  }
}

// The taps are whole groups, if kGroups, and then kRest more. A pixel's spare lanes spill into the
// next pixel, which is written later.
template <int64_t kChannels, bool kGroups, int kRest>
void FilterPixels(const ColumnFilter& filter, const float* in, NextRows next, float* out) {
  const D d;
  const int64_t length = filter.length;
  const int64_t groups = kGroups ? (filter.taps - kRest + 1) / kGroup : 0;
  const int32_t* offsets = filter.offsets.data();
  const float* all_weights = filter.weights.data();
#pragma GCC unroll 2
  for (int64_t x = 0; x < length; x += kBlocks) {
    PrefetchAt(next, offsets[x]);
    const float* first = in + offsets[x];
    const float* last = in + offsets[x + kBlocks - 1];
    const float* weights = all_weights + x * kGroup;
    const auto tap = [&](int64_t i) HWY_ATTR {
      return LoadBlocks(d, first + i * kChannels, last + i * kChannels);
    };
    const auto sum_of = [&](int count) HWY_ATTR {
      const V group = hn::LoadU(d, weights);
      V sum = hn::Mul(tap(0), hn::Broadcast<0>(group));
      if (count > 1) sum = hn::MulAdd(tap(1), hn::Broadcast<1>(group), sum);
      if (count > 2) sum = hn::MulAdd(tap(2), hn::Broadcast<2>(group), sum);
      if (count > 3) sum = hn::MulAdd(tap(3), hn::Broadcast<3>(group), sum);
      return sum;
    };
    V sum = hn::Zero(d);
    for (int64_t group = 0; group < groups; ++group) {
      sum = hn::Add(sum, sum_of(kGroup));
      first += kGroup * kChannels;
      last += kGroup * kChannels;
      weights += length * kGroup;
    }
    if constexpr (kRest != 0) sum = kGroups ? hn::Add(sum, sum_of(kRest)) : sum_of(kRest);
    if constexpr (kChannels == kGroup) {
      hn::StoreU(sum, d, out + x * kChannels);
    } else {
      StoreBlocks(sum, kChannels, out + x * kChannels);
    }
  }
}

// The two pixels that start at `first`, and in a second block those at `last`.
struct PixelPairs {
  V left;
  V right;
};

HWY_INLINE PixelPairs LoadPairs(const float* first, const float* last, int64_t channels) {
  return {LoadBlocks(D(), first, last), LoadBlocks(D(), first + channels, last + channels)};
}

HWY_INLINE PixelPairs LoadPairs(const uint8_t* first, const uint8_t* last, int64_t channels) {
  const hn::Repartition<uint8_t, D> bytes;
  const hn::RebindToSigned<D> ints;
  const auto both = LoadBlocks(bytes, first, last);
  const auto pixel = [&](int64_t start) HWY_ATTR {
    // An index with its high bit set gives 0, which widens each channel.
    const auto indices = hn::Add(hn::Dup128VecFromValues(ints, 0, 1, 2, 3),
                                 hn::Set(ints, static_cast<int32_t>(0x80808000 + start)));
    return hn::ConvertTo(D(), hn::BitCast(ints, PickBytes(both, hn::BitCast(bytes, indices))));
  };
  return {pixel(0), pixel(channels)};
}

template <typename T>
void Squares(const ColumnFilter& filter, const SquareRows& rows, NextRows next, int64_t width,
             float* out) {
  const D d;
  const int64_t channels = filter.channels;
  const int32_t* offsets = filter.offsets.data();
  const float* weights = filter.weights.data();
  const auto* upper = static_cast<const T*>(rows.pixels[0]);
  const auto* lower = static_cast<const T*>(rows.pixels[1]);
  const int64_t count = rows.count;
  const V above = hn::Set(d, rows.weights[0]);
  const V below = hn::Set(d, rows.weights[1]);
  const auto blend = [&](const T* top_row, const T* bottom_row, int64_t first, int64_t last,
                         V group) HWY_ATTR {
    const PixelPairs top = LoadPairs(top_row + first, top_row + last, channels);
    const PixelPairs bottom = LoadPairs(bottom_row + first, bottom_row + last, channels);
    const V left = hn::MulAdd(bottom.left, below, hn::Mul(top.left, above));
    const V right = hn::MulAdd(bottom.right, below, hn::Mul(top.right, above));
    return hn::MulAdd(right, hn::Broadcast<1>(group), hn::Mul(left, hn::Broadcast<0>(group)));
  };
  constexpr int64_t kMostReach = 16;
  const int64_t reach = sizeof(T) == 1 ? kMostReach : channels + kGroup;
  int64_t x = 0;
  for (; x + kBlocks < width && std::max(offsets[x], offsets[x + kBlocks - 1]) + reach <= count;
       x += kBlocks) {
    PrefetchAt(next, offsets[x]);
    StoreBlocks(blend(upper, lower, offsets[x], offsets[x + kBlocks - 1],
                      hn::LoadU(d, weights + x * kGroup)),
                channels, out + x * channels);
  }
  for (; x < width; ++x) {
    T taps[2][kMostReach] = {};
    float pixels[kLanes];
    std::copy_n(upper + offsets[x], std::min(reach, count - offsets[x]), taps[0]);
    std::copy_n(lower + offsets[x], std::min(reach, count - offsets[x]), taps[1]);
    hn::StoreU(blend(taps[0], taps[1], 0, 0, hn::LoadDup128(d, weights + x * kGroup)), d, pixels);
    std::copy_n(pixels, channels, out + x * channels);
  }
}

FilterSquares ChooseSquares(DType dtype) {
  // SSE2 has no instruction to pick bytes.
  if (dtype == DType::kU8 && HWY_TARGET != HWY_SSE2) return Squares<uint8_t>;
  return dtype == DType::kF32 ? Squares<float> : nullptr;
}

void FilterManyChannels(const ColumnFilter& filter, const float* in, NextRows /*next*/,
                        float* out) {
  const D d;
  const int64_t channels = filter.channels;
  for (int64_t x = 0; x < filter.length; ++x, out += channels) {
    for (int64_t tap = 0; tap < filter.taps; tap += 2) {
      const float* weights =
          &filter.weights[(tap / kGroup * filter.length + x) * kGroup + tap % kGroup];
      const V left = hn::Set(d, weights[0]);
      const V right = hn::Set(d, weights[1]);
      const float* from = in + filter.offsets[x] + tap * channels;
      for (int64_t c = 0; c < channels; c += kLanes) {
        V sum = tap == 0 ? hn::Zero(d) : hn::LoadU(d, out + c);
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
HWY_EXPORT(ChooseSquares);

FilterSquares FilterSquaresFor(DType dtype) { return TENON_DISPATCH(ChooseSquares)(dtype); }

FilterColumns FilterColumnsFor(const ColumnFilter& filter) {
  return TENON_DISPATCH(ChooseFilter)(filter.channels, filter.taps);
}

}  // namespace tenon::simd
#endif
