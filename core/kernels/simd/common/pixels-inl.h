// Loads and stores of interleaved pixels. Included once for each Highway target.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_PIXELS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_PIXELS_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_PIXELS_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_PIXELS_INL_H_
#endif

#include <cstdint>

#include "core/kernels/simd/common/blocks-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<uint8_t>;
inline constexpr int64_t kBytes = hn::MaxLanes(Bytes());

// SSE2 has no instruction to pick bytes, and its stand-in is too long to inline.
#undef TENON_PICKS_BYTES
#if HWY_TARGET == HWY_SSE2
#define TENON_PICKS_BYTES inline HWY_NOINLINE
#else
#define TENON_PICKS_BYTES HWY_INLINE
#endif

// For indices that are known only at run time; one with its high bit set gives 0.
template <class V>
TENON_PICKS_BYTES V PickBytes(V bytes, V indices) {
  return hn::TableLookupBytesOr0(bytes, indices);
}

// In each 128-bit block: the sums of a's, b's, c's and e's four floats, all in the same order.
template <class Tag, class V = hn::Vec<Tag>>
HWY_INLINE V SumBlocks(Tag d, V a, V b, V c, V e) {
  const hn::Repartition<double, Tag> pairs;
  const auto ab =
      hn::BitCast(pairs, hn::Add(hn::InterleaveLower(a, b), hn::InterleaveUpper(d, a, b)));
  const auto ce =
      hn::BitCast(pairs, hn::Add(hn::InterleaveLower(c, e), hn::InterleaveUpper(d, c, e)));
  return hn::Add(hn::BitCast(d, hn::InterleaveLower(ab, ce)),
                 hn::BitCast(d, hn::InterleaveUpper(pairs, ab, ce)));
}

struct Channels {
  hn::Vec<Bytes> of[4];
};

TENON_PICKS_BYTES void LoadThreeChannels(const uint8_t* from, Channels& pixels) {
  hn::LoadInterleaved3(Bytes(), from, pixels.of[0], pixels.of[1], pixels.of[2]);
}

TENON_PICKS_BYTES void StoreThreeChannels(const Channels& pixels, uint8_t* to) {
  hn::StoreInterleaved3(pixels.of[0], pixels.of[1], pixels.of[2], Bytes(), to);
}

template <int kChannels>
HWY_INLINE Channels LoadPixels(const uint8_t* from) {
  Channels pixels = {};
  auto& [a, b, c, e] = pixels.of;
  if constexpr (kChannels == 1) a = hn::LoadU(Bytes(), from);
  if constexpr (kChannels == 2) hn::LoadInterleaved2(Bytes(), from, a, b);
  if constexpr (kChannels == 3) LoadThreeChannels(from, pixels);
  if constexpr (kChannels == 4) hn::LoadInterleaved4(Bytes(), from, a, b, c, e);
  return pixels;
}

template <int kChannels>
HWY_INLINE void StorePixels(const Channels& pixels, uint8_t* to) {
  const auto& [a, b, c, e] = pixels.of;
  if constexpr (kChannels == 1) hn::StoreU(a, Bytes(), to);
  if constexpr (kChannels == 3) StoreThreeChannels(pixels, to);
  if constexpr (kChannels == 4) hn::StoreInterleaved4(a, b, c, e, Bytes(), to);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
