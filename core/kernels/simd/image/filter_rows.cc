// An output's taps are neighbours in the row, so they are loaded as 128-bit blocks and never
// gathered: a block holds four taps of one channel, or one tap of up to four channels.
#include "core/kernels/simd/image/filter_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"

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

template <bool kOneGroup>
void FilterOneChannel(const ColumnFilter& filter, const float* in, float* out) {
  const D d;
  const int64_t length = filter.length;
  const int64_t taps = kOneGroup ? kGroup : filter.taps;
  const int32_t* offsets = filter.offsets.data();
  const float* all_weights = filter.weights.data();
  alignas(32) static constexpr int32_t kOrder[2][8] = {{0, 1, 2, 3}, {0, 4, 1, 5, 2, 6, 3, 7}};
  const auto order = hn::SetTableIndices(d, kOrder[kBlocks - 1]);
  for (int64_t x = 0; x < length; x += kLanes) {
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
void FilterPixels(const ColumnFilter& filter, const float* in, float* out) {
  const D d;
  const int64_t length = filter.length;
  const int64_t groups = kGroups ? (filter.taps - kRest + 1) / kGroup : 0;
  const int32_t* offsets = filter.offsets.data();
  const float* all_weights = filter.weights.data();
#pragma GCC unroll 2
  for (int64_t x = 0; x < length; x += kBlocks) {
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

void Squares(const ColumnFilter& filter, const std::array<const float*, 2>& rows,
             const std::array<float, 2>& row_weights, int64_t count, int64_t width, float* out) {
  const D d;
  const int64_t channels = filter.channels;
  const int32_t* offsets = filter.offsets.data();
  const float* weights = filter.weights.data();
  const auto [upper, lower] = rows;
  const V above = hn::Set(d, row_weights[0]);
  const V below = hn::Set(d, row_weights[1]);
  const auto blend = [&](const float* top, const float* bottom, int64_t first, int64_t last,
                         V group) HWY_ATTR {
    const auto column = [&](int64_t at) HWY_ATTR {
      return hn::MulAdd(LoadBlocks(d, bottom + first + at, bottom + last + at), below,
                        hn::Mul(LoadBlocks(d, top + first + at, top + last + at), above));
    };
    return hn::MulAdd(column(channels), hn::Broadcast<1>(group),
                      hn::Mul(column(0), hn::Broadcast<0>(group)));
  };
  const int64_t reach = channels + kGroup;
  int64_t x = 0;
  for (; x + kBlocks < width && std::max(offsets[x], offsets[x + kBlocks - 1]) + reach <= count;
       x += kBlocks) {
    StoreBlocks(blend(upper, lower, offsets[x], offsets[x + kBlocks - 1],
                      hn::LoadU(d, weights + x * kGroup)),
                channels, out + x * channels);
  }
  for (; x < width; ++x) {
    float taps[2][2 * kGroup] = {};
    float pixels[kLanes];
    for (int i = 0; i < 2; ++i)
      std::copy_n(rows[i] + offsets[x], std::min(reach, count - offsets[x]), taps[i]);
    hn::StoreU(blend(taps[0], taps[1], 0, 0, hn::LoadDup128(d, weights + x * kGroup)), d, pixels);
    std::copy_n(pixels, channels, out + x * channels);
  }
}

void FilterManyChannels(const ColumnFilter& filter, const float* in, float* out) {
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
HWY_EXPORT(Squares);

void FilterSquares(const ColumnFilter& filter, const std::array<const float*, 2>& rows,
                   const std::array<float, 2>& weights, int64_t count, int64_t width, float* out) {
  TENON_DISPATCH(Squares)(filter, rows, weights, count, width, out);
}

FilterColumns FilterColumnsFor(const ColumnFilter& filter) {
  return TENON_DISPATCH(ChooseFilter)(filter.channels, filter.taps);
}

}  // namespace tenon::simd
#endif
