// The vectors of the filters along a row, in which each 128-bit block belongs to one output.
// Included once for each Highway target.
#if defined(TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_VECTORS_INL_H_
#undef TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_VECTORS_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_VECTORS_INL_H_
#endif

#include <array>

#include "core/kernels/simd/common/pixels-inl.h"
#include "core/kernels/simd/image/filter_rows.h"
#include "core/kernels/simd/image/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

using FilterTag = hn::CappedTag<float, ColumnFilter::kBatch>;
using FilterFloats = hn::Vec<FilterTag>;
inline constexpr int64_t kFilterLanes = hn::MaxLanes(FilterTag());
inline constexpr int64_t kGroup = ColumnFilter::kGroup;
inline constexpr int64_t kFilterBlocks = kFilterLanes / kGroup;

// A shuffle's indices, from the source of each lane.
template <typename Source>
constexpr std::array<int32_t, kFilterLanes> LaneOrder(Source source) {
  std::array<int32_t, kFilterLanes> order{};
  for (int lane = 0; lane < kFilterLanes; ++lane) order[lane] = source(lane);
  return order;
}

// From the lanes of `low` and then `high`, each `shift` further on than `order` says.
HWY_INLINE FilterFloats PickLanes(FilterFloats low, FilterFloats high,
                                  const std::array<int32_t, kFilterLanes>& order, int64_t shift) {
  const hn::RebindToSigned<FilterTag> ints;
  const auto indices =
      hn::Add(hn::LoadU(ints, order.data()), hn::Set(ints, static_cast<int32_t>(shift)));
  return hn::TwoTablesLookupLanes(FilterTag(), low, high, hn::IndicesFromVec(FilterTag(), indices));
}

// A pixel from each block. The spare lanes of the last may spill into the next pixel.
template <int kChannels, class Tag = FilterTag>
HWY_INLINE void StoreBlocks(hn::Vec<Tag> pixels, float* out) {
  if constexpr (hn::MaxLanes(Tag()) == kGroup || kChannels == kGroup) {
    hn::StoreU(pixels, Tag(), out);
  } else if constexpr (hn::MaxLanes(Tag()) == 2 * kGroup) {
    const hn::Half<Tag> half;
    hn::StoreU(hn::LowerHalf(half, pixels), half, out);
    hn::StoreU(hn::UpperHalf(half, pixels), half, out + kChannels);
  } else {
    static constexpr auto kOrder = LaneOrder(
        [](int lane) { return (lane / kChannels * kGroup + lane % kChannels) % kFilterLanes; });
    const auto closed = hn::TableLookupLanes(pixels, hn::SetTableIndices(Tag(), kOrder.data()));
    hn::StoreU(hn::LowerHalf(closed), hn::Half<Tag>(), out);
    if constexpr (kChannels == 3)
      hn::StoreU(hn::ExtractBlock<2>(closed), hn::Full128<float>(), out + 2 * kGroup);
  }
}

// Where the taps of a vector's outputs start. A copy, since stores could alias the table.
using Starts = std::array<int64_t, kFilterBlocks>;

HWY_INLINE Starts StartsAt(const int32_t* offsets) {
  Starts starts;
#pragma GCC unroll 4
  for (int i = 0; i < kFilterBlocks; ++i) starts[i] = offsets[i];
  return starts;
}

template <class Tag, typename T>
HWY_INLINE hn::Vec<Tag> LoadAt(Tag d, const T* row, const Starts& starts) {
  return LoadBlocks(d, [&](int64_t block) { return row + starts[block]; });
}

// For the outputs of one step. Those of half a wide vector span about a cache line.
template <int kOutputs>
HWY_INLINE void PrefetchFor(const NextRows& next, const int32_t* offsets) {
  if (next[0] == 0) return;
#pragma GCC unroll 2
  for (int i = 0; i < kOutputs; i += kFilterBlocks > 2 ? kOutputs / 2 : kOutputs) {
    Prefetch(next[0] + offsets[i] * sizeof(float));
    Prefetch(next[1] + offsets[i] * sizeof(float));
  }
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
