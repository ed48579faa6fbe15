// Integer division, remainders and powers. No vector instruction divides integers, but below 2^51
// the truncated quotient of their f64 values is exact.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/elementwise/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/division_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/elementwise/map-inl.h"
#include "core/kernels/simd/elementwise/widen-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using enum Primitive;

using LongTag = hn::RebindToSigned<DoubleTag>;
using Longs = hn::Vec<LongTag>;

HWY_INLINE Longs Long(int64_t value) { return hn::Set(LongTag(), value); }

// This has whole numbers up to 2^51 in its lowest bits, which spares conversions that most CPUs
// lack.
constexpr double kFrame = 0x1.8p52;

HWY_INLINE Doubles ToReals(Longs x) {
  const Doubles frame = hn::Set(DoubleTag(), kFrame);
  return hn::Sub(hn::BitCast(DoubleTag(), hn::Add(x, hn::BitCast(LongTag(), frame))), frame);
}

HWY_INLINE Longs ToLongs(Doubles x) {
  const Doubles frame = Like(x, kFrame);
  return hn::Sub(hn::BitCast(LongTag(), hn::Add(x, frame)), hn::BitCast(LongTag(), frame));
}

template <Primitive kKind>
HWY_INLINE Longs DivideShort(Longs x, Longs y) {
  const Doubles a = ToReals(x);
  const Doubles b = ToReals(y);
  const Doubles quotient = kKind == kMod ? hn::Floor(hn::Div(a, b)) : hn::Trunc(hn::Div(a, b));
  return ToLongs(kKind == kDiv ? quotient : hn::NegMulAdd(quotient, b, a));
}

template <Primitive kKind, typename T>
T DivideLong(T x, T y) {
  if (y == 0) return 0;
  if constexpr (std::is_signed_v<T>) {
    // The CPU traps on the lowest integer over -1.
    if (y == -1) return static_cast<T>(kKind == kDiv ? -static_cast<uint64_t>(x) : 0);
    if (kKind == kMod && x % y != 0 && (x ^ y) < 0) return x % y + y;
  }
  return kKind == kDiv ? x / y : x % y;
}

// Both have 64 bits.
template <Primitive kKind, typename V>
HWY_INLINE V Divide(V x, V y) {
  using T = hn::TFromV<V>;
  const hn::DFromV<V> tag;
  const V shift = hn::Set(tag, std::is_signed_v<T> ? T{1} << 50 : 0);
  const V high = hn::ShiftRight<51>(hn::Or(hn::Add(x, shift), hn::Add(y, shift)));
  if (HWY_UNLIKELY(!hn::AllTrue(tag, hn::Eq(high, hn::Zero(tag)))))
    return ByLane(DivideLong<kKind, T>, x, y);
  return hn::BitCast(tag, DivideShort<kKind>(hn::BitCast(LongTag(), x), hn::BitCast(LongTag(), y)));
}

template <Primitive kKind, typename T>
HWY_FLATTEN bool DivideBlock(const Block& block) {
  using Tag = hn::Rebind<T, LongTag>;
  bool sound = true;
  const bool ran =
      Mapping<LongTag, T, T, T>::Run(DivideBlock<kKind, T>, block, [&](auto x, auto y) HWY_ATTR {
        if (HWY_UNLIKELY(!hn::AllFalse(Tag(), hn::Eq(y, hn::Zero(Tag()))))) sound = false;
        if constexpr (sizeof(T) == 8) {
          return Divide<kKind>(x, y);
        } else {
          const Longs result =
              DivideShort<kKind>(hn::PromoteTo(LongTag(), x), hn::PromoteTo(LongTag(), y));
          return hn::BitCast(Tag(),
                             hn::TruncateTo(hn::RebindToUnsigned<Tag>(),
                                            hn::BitCast(hn::RebindToUnsigned<LongTag>(), result)));
        }
      });
  return ran && sound;
}

// A negative exponent divides, which truncates to 0 unless the base is 1 or -1. For those only its
// parity matters.
HWY_FLATTEN bool PowerBlock(const Block& block) {
  const LongTag tag;
  bool sound = true;
  const bool ran = Mapping<LongTag, int64_t, int64_t, int64_t>::Run(
      PowerBlock, block, [&](Longs base, Longs exponent) HWY_ATTR {
        if (hn::AllTrue(tag, hn::Eq(exponent, Long(2)))) return hn::Mul(base, base);
        const auto divides = hn::Lt(exponent, Long(0));
        sound &= hn::AllFalse(tag, hn::And(divides, hn::Eq(base, Long(0))));
        Longs power =
            hn::IfThenZeroElse(hn::AndNot(hn::Eq(hn::Abs(base), Long(1)), divides), Long(1));
        exponent = hn::IfThenElse(divides, hn::And(exponent, Long(1)), exponent);
        for (; !hn::AllTrue(tag, hn::Eq(exponent, Long(0)));
             exponent = hn::ShiftRight<1>(exponent)) {
          power = hn::IfThenElse(hn::TestBit(exponent, Long(1)), hn::Mul(power, base), power);
          base = hn::Mul(base, base);
        }
        return power;
      });
  return ran && sound;
}

template <typename T>
Loop LoopOf(Primitive primitive) {
  if (primitive == kDiv) return DivideBlock<kDiv, T>;
  if constexpr (std::is_signed_v<T>) {
    if (primitive == kMod) return DivideBlock<kMod, T>;
  }
  return DivideBlock<kFmod, T>;
}

Loop DivisionLoop(Primitive primitive, DType dtype) {
  if (primitive == kPow) return PowerBlock;
  return WithBits(dtype, [&]<typename T>() HWY_ATTR {
    return kSignedIntegers.contains(dtype) ? LoopOf<std::make_signed_t<T>>(primitive)
                                           : LoopOf<T>(primitive);
  });
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(DivisionLoop);

Loop FindDivisionLoop(Primitive primitive, DType dtype) {
  return TENON_DISPATCH(DivisionLoop)(primitive, dtype);
}

}  // namespace tenon::simd
#endif
