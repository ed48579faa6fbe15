// Conversions between the common dtypes, with the same bits as ConvertElement.
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/elementwise/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/cast_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/halves-inl.h"
#include "core/kernels/simd/elementwise/map-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using enum DType;

// Widens, narrows or keeps the lanes, as Highway does: integers saturate.
template <typename To, typename V>
HWY_INLINE auto Resized(V x) {
  using From = hn::TFromV<V>;
  const TagLike<To, V> tag;
  if constexpr (std::is_same_v<From, To>) {
    return x;
  } else if constexpr (sizeof(To) > sizeof(From)) {
    return hn::PromoteTo(tag, x);
  } else if constexpr (sizeof(To) < sizeof(From)) {
    return hn::DemoteTo(tag, x);
  } else {
    return hn::ConvertTo(tag, x);
  }
}

// Integers below 32 bits come and go through i32.
template <typename From, typename To>
Loop Numbers() {
  return Map<To, From>([](auto x) HWY_ATTR {
    if constexpr (std::is_integral_v<To>) x = hn::IfThenZeroElse(hn::IsNaN(x), x);
    if constexpr (sizeof(From) < 4 || sizeof(To) < 4) {
      return Resized<To>(Resized<int32_t>(x));
    } else {
      return Resized<To>(x);
    }
  });
}

// The conversion instructions would keep a NaN's payload.
HWY_INLINE Floats WithoutPayload(Floats x) {
  const Floats nan = hn::BitCast(kFloatTag, hn::Set(kIntTag, kNanBits));
  return hn::IfThenElse(hn::IsNaN(x), hn::CopySignToAbs(nan, x), x);
}

using Halves = hn::Vec<hn::Rebind<uint16_t, FloatTag>>;

HWY_INLINE Floats WidenF16(Halves x) {
#if !TENON_HAS_F16_CONVERSIONS
  return hn::BitCast(kFloatTag, FromF16(hn::PromoteTo(kIntTag, x)));
#else
  return WithoutPayload(
      hn::PromoteTo(kFloatTag, hn::BitCast(TagLike<hwy::float16_t, Halves>(), x)));
#endif
}

HWY_INLINE Halves NarrowToF16(Floats x) {
#if !TENON_HAS_F16_CONVERSIONS
  return Resized<uint16_t>(ToF16(hn::BitCast(kIntTag, x)));
#else
  return hn::BitCast(hn::DFromV<Halves>(), Resized<hwy::float16_t>(WithoutPayload(x)));
#endif
}

HWY_INLINE Floats WidenBF16(Halves x) {
  return WithoutPayload(hn::BitCast(kFloatTag, hn::ShiftLeft<16>(hn::PromoteTo(kIntTag, x))));
}

HWY_INLINE Halves NarrowToBF16(Floats x) {
  const hn::RebindToUnsigned<FloatTag> words;
  return hn::TruncateTo(hn::DFromV<Halves>(), RoundOff<16>(hn::BitCast(words, WithoutPayload(x))));
}

template <typename Real>
Loop RealLoop(DType other, bool to_real) {
  const auto either = [&]<typename T>(T /*model*/)
                          HWY_ATTR { return to_real ? Numbers<T, Real>() : Numbers<Real, T>(); };
  if (other == kI32) return either(int32_t{});
  if (other == kI64) return either(int64_t{});
  if constexpr (sizeof(Real) == 4) {
    if (other == kF64) return either(double{});
    if (other == kU8 || other == kBool) return either(uint8_t{});
    if (other == kI8) return either(int8_t{});
    if (other == kU16) return either(uint16_t{});
    if (other == kI16) return either(int16_t{});
  }
  return nullptr;
}

Loop HalfLoop(DType from, DType to) {
  if (to == kF32 && from == kF16)
    return Map<float, uint16_t>([](auto x) HWY_ATTR { return WidenF16(x); });
  if (to == kF32 && from == kBF16)
    return Map<float, uint16_t>([](auto x) HWY_ATTR { return WidenBF16(x); });
  if (from != kF32) return nullptr;
  if (to == kF16) return Map<uint16_t, float>([](auto x) HWY_ATTR { return NarrowToF16(x); });
  return to == kBF16 ? Map<uint16_t, float>([](auto x) HWY_ATTR { return NarrowToBF16(x); })
                     : nullptr;
}

// Both types are unsigned. Narrowing wraps.
template <typename From, typename To>
Loop WrappingLoop(bool is_signed) {
  if constexpr (sizeof(To) < sizeof(From)) {
    return Map<To, From>([](auto x)
                             HWY_ATTR { return hn::TruncateTo(TagLike<To, decltype(x)>(), x); });
  } else {
    using SignedTo = std::make_signed_t<To>;
    if constexpr (sizeof(To) > sizeof(From)) {
      if (is_signed)
        return Map<SignedTo, std::make_signed_t<From>>(
            [](auto x) HWY_ATTR { return Resized<SignedTo>(x); });
    }
    return Map<To, From>([](auto x) HWY_ATTR { return Resized<To>(x); });
  }
}

// A float is zero if all its bits but the sign are.
template <typename Bits>
Loop NonzeroLoop(bool is_float) {
  static constexpr auto kNonzero = [](auto x) HWY_ATTR {
    return Bools(hn::Ne(x, hn::Zero(hn::DFromV<decltype(x)>())), x);
  };
  if (!is_float) return Map<uint8_t, Bits>(kNonzero);
  return Map<uint8_t, Bits>([](auto x) HWY_ATTR { return kNonzero(hn::Add(x, x)); });
}

Loop VectorCast(DType from, DType to) {
  if (from == to || (!kFloats.contains(from) && kIntegers.contains(to))) {
    return WithBits(from, [&]<typename From>() HWY_ATTR {
      return WithBits(to, [&]<typename To>() HWY_ATTR {
        return WrappingLoop<From, To>(kSignedIntegers.contains(from));
      });
    });
  }
  if (to == kBool) {
    return WithBits(
        from, [&]<typename Bits>() HWY_ATTR { return NonzeroLoop<Bits>(kFloats.contains(from)); });
  }
  if (kHalfFloats.contains(from) || kHalfFloats.contains(to)) return HalfLoop(from, to);
  if (from == kF32 || to == kF32) return RealLoop<float>(to == kF32 ? from : to, to == kF32);
  return RealLoop<double>(to == kF64 ? from : to, to == kF64);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(VectorCast);

Loop FindVectorCast(DType from, DType to) { return TENON_DISPATCH(VectorCast)(from, to); }

}  // namespace tenon::simd
#endif
