#include "core/kernels/simd/image/binomial_rows.h"

#include <algorithm>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/binomial_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using Words = hn::RepartitionToWide<Bytes>;
using WordVector = hn::Vec<Words>;
static_assert(kBytes <= kMinBinomialCount);

template <typename T>
HWY_INLINE WordVector LoadWords(const void* row, int64_t at) {
  const T* from = static_cast<const T*>(row) + at;
  if constexpr (sizeof(T) == 1) {
    return hn::PromoteTo(Words(), hn::LoadU(hn::Half<Bytes>(), from));
  } else {
    return hn::LoadU(Words(), from);
  }
}

template <typename In, int kTaps>
void BlendTaps(const void* const* given, const float* fractions, int64_t taps, int64_t count,
               void* out) {
  const void* rows[kTaps];
  WordVector weights[kTaps];
  for (int tap = 0; tap < kTaps; ++tap) {
    rows[tap] = given[tap < taps ? tap : 0];
    weights[tap] = hn::Set(Words(), static_cast<uint16_t>(tap < taps ? fractions[tap] : 0));
  }
  const auto sum_at = [&](int64_t i) HWY_ATTR {
    WordVector sum = hn::Set(Words(), sizeof(In) == 1 ? 0 : 128);
#pragma GCC unroll 5
    for (int tap = 0; tap < kTaps; ++tap)
      sum = hn::MulAdd(LoadWords<In>(rows[tap], i), weights[tap], sum);
    return sum;
  };
  for (int64_t next = 0; next < count; next += kBytes) {
    const int64_t i = std::min(next, count - kBytes);
    const WordVector low = sum_at(i);
    const WordVector high = sum_at(i + kBytes / 2);
    if constexpr (sizeof(In) == 1) {
      hn::StoreU(low, Words(), static_cast<uint16_t*>(out) + i);
      hn::StoreU(high, Words(), static_cast<uint16_t*>(out) + i + kBytes / 2);
    } else {
      const auto codes = [](WordVector sum) HWY_ATTR {
        return hn::BitCast(hn::RebindToSigned<Words>(), hn::ShiftRight<8>(sum));
      };
      hn::StoreU(hn::OrderedDemote2To(Bytes(), codes(low), codes(high)), Bytes(),
                 static_cast<uint8_t*>(out) + i);
    }
  }
}

template <typename In>
void Blend(const void* const* rows, const float* weights, int64_t taps, int64_t count, void* out) {
  (taps <= 3 ? BlendTaps<In, 3> : BlendTaps<In, kMostBinomialTaps>)(rows, weights, taps, count,
                                                                    out);
}

BlendRows ChooseSums(bool to_sums) { return to_sums ? Blend<uint8_t> : Blend<uint16_t>; }

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ChooseSums);

BlendRows BlendToSums() { return TENON_DISPATCH(ChooseSums)(true); }
BlendRows BlendFromSums() { return TENON_DISPATCH(ChooseSums)(false); }

}  // namespace tenon::simd
#endif
