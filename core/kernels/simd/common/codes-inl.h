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

// Up to a vector's worth of the `count` that remain.
template <typename Code>
HWY_INLINE Floats LoadCodes(const Code* codes, int64_t count) {
  const hn::Rebind<Code, FloatTag> tag;
  const auto narrow =
      HWY_LIKELY(count >= kLanes) ? hn::LoadU(tag, codes) : hn::LoadN(tag, codes, count);
  return hn::ConvertTo(kFloatTag, hn::PromoteTo(kIntTag, narrow));
}

// Rounds half to even, adds the zero point and saturates. NaN gives the zero point.
template <typename Code>
HWY_INLINE void StoreCodes(Floats steps, float zero, Code* codes, int64_t count) {
  const hn::Rebind<Code, FloatTag> tag;
  // Adding this leaves the whole number in the lowest bits.
  const Floats rounder = Splat(0x1.8p23F);
  const Floats number = hn::IfThenZeroElse(hn::IsNaN(steps), steps);
  const Ints shifted =
      hn::BitCast(kIntTag, hn::Add(Between(number, Splat(-0x1p17F), Splat(0x1p17F)), rounder));
  const auto narrow =
      hn::DemoteTo(tag, hn::Sub(shifted, hn::BitCast(kIntTag, hn::Sub(rounder, Splat(zero)))));
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(narrow, tag, codes);
  hn::StoreN(narrow, tag, codes, count);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
