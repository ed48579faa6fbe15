#include "core/kernels/simd/image/halve_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/halve_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <int kChannels>
void Halve(const uint8_t* upper, const uint8_t* lower, int64_t width, uint8_t* out) {
  const hn::RepartitionToWide<Bytes> words;
  const hn::RebindToSigned<decltype(words)> signed_words;
  for (int64_t next = 0; next < width; next += kBytes) {
    const int64_t x = std::min(next, width - kBytes);
    hn::Vec<decltype(signed_words)> means[2][kChannels];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      const int64_t at = (2 * x + half * kBytes) * kChannels;
      const Channels above = LoadPixels<kChannels>(upper + at);
      const Channels below = LoadPixels<kChannels>(lower + at);
#pragma GCC unroll 4
      for (int c = 0; c < kChannels; ++c) {
        const auto sum = hn::Add(hn::SumsOf2(above.of[c]), hn::SumsOf2(below.of[c]));
        means[half][c] =
            hn::BitCast(signed_words, hn::ShiftRight<2>(hn::Add(sum, hn::Set(words, 2))));
      }
    }
    Channels result;
#pragma GCC unroll 4
    for (int c = 0; c < kChannels; ++c) {
      result.of[c] = hn::OrderedDemote2To(Bytes(), means[0][c], means[1][c]);
    }
    StorePixels<kChannels>(result, out + x * kChannels);
  }
}

HalveRows ChooseHalve(int64_t channels) {
  if (channels == 1) return Halve<1>;
  if (channels == 3) return Halve<3>;
  return channels == 4 ? Halve<4> : nullptr;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseHalve);

HalveRows HalveRowsFor(int64_t channels) { return TENON_DISPATCH(ChooseHalve)(channels); }

}  // namespace tenon::simd
#endif
