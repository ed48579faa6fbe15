// Between vectors of floats and codes of 8 or 16 bits.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_CODES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_CODES_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_CODES_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_CODES_INL_H_
#endif

#include <cstdint>
#include <limits>

#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// Rounds half to even, and adds the zero point. What lies beyond 2^22 stays beyond it. Not for NaN.
HWY_INLINE Ints RoundNumbers(Floats steps, Floats zero) {
  // Adding this leaves the whole number in the lowest bits.
  const Floats rounder = Splat(0x1.8p23F);
  const Floats shifted = hn::Max(hn::Add(steps, rounder), hn::Zero(kFloatTag));
  return hn::Sub(hn::BitCast(kIntTag, shifted), hn::BitCast(kIntTag, hn::Sub(rounder, zero)));
}

// NaN gives the zero point.
HWY_INLINE Ints RoundCodes(Floats steps, Floats zero) {
  return RoundNumbers(hn::IfThenZeroElse(hn::IsNaN(steps), steps), zero);
}

// One, two or four vectors. Several share their packing instructions.
template <int kVectors, typename Code>
HWY_INLINE void StoreSaturated(const Ints (&numbers)[kVectors], Code* codes) {
  const hn::Repartition<int16_t, IntTag> shorts;
  if constexpr (kVectors == 1 || sizeof(Code) != 1) {
    const hn::Rebind<Code, IntTag> tag;
    TENON_UNROLL
    for (int i = 0; i < kVectors; ++i)
      hn::StoreU(hn::DemoteTo(tag, numbers[i]), tag, codes + i * kLanes);
  } else if constexpr (kVectors == 2) {
    const hn::Rebind<Code, decltype(shorts)> tag;
    hn::StoreU(hn::DemoteTo(tag, hn::OrderedDemote2To(shorts, numbers[0], numbers[1])), tag, codes);
  } else {
    const hn::Repartition<Code, IntTag> tag;
    hn::StoreU(hn::OrderedDemote2To(tag, hn::OrderedDemote2To(shorts, numbers[0], numbers[1]),
                                    hn::OrderedDemote2To(shorts, numbers[2], numbers[3])),
               tag, codes);
  }
}

// Rounds and saturates up to a vector's worth of the `count` that remain.
template <typename Code>
HWY_INLINE void StoreCodes(Floats steps, float zero, Code* codes, int64_t count) {
  const hn::Rebind<Code, FloatTag> tag;
  const auto narrow = hn::DemoteTo(tag, RoundCodes(steps, Splat(zero)));
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(narrow, tag, codes);
  hn::StoreN(narrow, tag, codes, count);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
