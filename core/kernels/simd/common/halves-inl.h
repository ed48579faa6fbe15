// Between vectors of f32 and f16, by integer arithmetic. Where the CPU has no instruction for it,
// Highway's own conversions turn infinity and NaN into numbers.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_HALVES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_HALVES_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_HALVES_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_HALVES_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int32_t kInfinityBits = 0x7f800000;
inline constexpr int32_t kNanBits = 0x7fc00000;
inline constexpr int32_t kBiasDifference = (127 - 15) << 23;

// In these three, each lane is an i32 that holds a float's bits.

// Drops the low bits, rounding half to even.
template <int kBits, typename V>
HWY_INLINE V RoundOff(V value) {
  const hn::DFromV<V> ints;
  const V odd = hn::And(hn::ShiftRight<kBits>(value), hn::Set(ints, 1));
  return hn::ShiftRight<kBits>(hn::Add(hn::Add(value, odd), hn::Set(ints, (1 << (kBits - 1)) - 1)));
}

template <typename V>
V ToF16(V bits) {
  const hn::DFromV<V> ints;
  const hn::RebindToFloat<decltype(ints)> floats;
  const V magnitude = hn::And(bits, hn::Set(ints, INT32_MAX));
  const V normal = hn::Min(RoundOff<13>(hn::Sub(magnitude, hn::Set(ints, kBiasDifference))),
                           hn::Set(ints, 0x7c00));
  // The last place of 0.5 is f16's smallest step, so the addition does the rounding.
  const auto rounder = hn::Set(floats, 0.5F);
  const V denormal = hn::Sub(hn::BitCast(ints, hn::Add(hn::BitCast(floats, magnitude), rounder)),
                             hn::BitCast(ints, rounder));
  V half = hn::IfThenElse(hn::Lt(magnitude, hn::BitCast(ints, hn::Set(floats, 0x1p-14F))), denormal,
                          normal);
  half =
      hn::IfThenElse(hn::Gt(magnitude, hn::Set(ints, kInfinityBits)), hn::Set(ints, 0x7e00), half);
  return hn::Or(half, hn::And(hn::ShiftRight<16>(bits), hn::Set(ints, 0x8000)));
}

template <typename V>
V FromF16(V half) {
  const hn::DFromV<V> ints;
  const hn::RebindToFloat<decltype(ints)> floats;
  const V magnitude = hn::And(half, hn::Set(ints, 0x7fff));
  const V infinity = hn::Set(ints, 0x7c00);
  const V denormal =
      hn::BitCast(ints, hn::Mul(hn::ConvertTo(floats, magnitude), hn::Set(floats, 0x1p-24F)));
  V bits = hn::Add(hn::ShiftLeft<13>(magnitude), hn::Set(ints, kBiasDifference));
  bits = hn::IfThenElse(hn::Lt(magnitude, hn::Set(ints, 0x400)), denormal, bits);
  bits = hn::IfThenElse(hn::Eq(magnitude, infinity), hn::Set(ints, kInfinityBits), bits);
  bits = hn::IfThenElse(hn::Gt(magnitude, infinity), hn::Set(ints, kNanBits), bits);
  return hn::Or(bits, hn::ShiftLeft<16>(hn::Xor(half, magnitude)));
}

template <typename D>
HWY_INLINE hn::Vec<D> LoadBf16(D floats, const void* from) {
  const auto halves = hn::LoadU(hn::Rebind<uint16_t, D>(), static_cast<const uint16_t*>(from));
  return hn::BitCast(floats, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), halves)));
}

// These two take the instruction where there is one. Highway's stand-in knows no infinity or NaN.
#undef TENON_HAS_F16_CONVERSIONS
#define TENON_HAS_F16_CONVERSIONS (HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2))

template <typename D>
HWY_INLINE hn::Vec<D> LoadF16(D floats, const void* from) {
#if !TENON_HAS_F16_CONVERSIONS
  const auto halves = hn::LoadU(hn::Rebind<uint16_t, D>(), static_cast<const uint16_t*>(from));
  return hn::BitCast(floats, FromF16(hn::PromoteTo(hn::RebindToSigned<D>(), halves)));
#else
  using Half = hwy::float16_t;
  return hn::PromoteTo(floats, hn::LoadU(hn::Rebind<Half, D>(), static_cast<const Half*>(from)));
#endif
}

template <typename V>
HWY_INLINE void StoreF16(V values, void* to) {
  using D = hn::DFromV<V>;
#if !TENON_HAS_F16_CONVERSIONS
  using Half = uint16_t;
  const auto wide = ToF16(hn::BitCast(hn::RebindToSigned<D>(), values));
#else
  using Half = hwy::float16_t;
  const V wide = values;
#endif
  const hn::Rebind<Half, D> narrow;
  hn::StoreU(hn::DemoteTo(narrow, wide), narrow, static_cast<Half*>(to));
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_HALVES_INL_H_
