// The loops of arithmetic, rounding, ramps and comparisons, in f32 and f64.
#include <cmath>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/elementwise/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/arithmetic_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/elementwise/map-inl.h"
#include "core/kernels/simd/elementwise/widen-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using enum Primitive;

// Rounded once in f32, since the terms cancel at the foot of a ramp.
template <typename V>
HWY_INLINE V Line(V x, V slope, V offset) {
  if constexpr (!kIsSingle<V>) {
    return hn::Add(hn::Mul(x, slope), offset);
  } else if constexpr (HWY_NATIVE_FMA) {
    return hn::MulAdd(x, slope, offset);
  } else {
    return InDoubles([](auto... operands) HWY_ATTR { return Line(operands...); }, x, slope, offset);
  }
}

template <typename V>
HWY_INLINE V Ramp(V line) {
  return Between(line, Like(line, 0), Like(line, 1));
}

// In f32, x + 3 is exact where it is small.
template <typename V>
HWY_INLINE V HardSwish(V x) {
  return hn::Mul(x, Ramp(kIsSingle<V> ? hn::Mul(hn::Add(x, Like(x, 3)), Like(x, 1.0 / 6))
                                      : hn::Add(hn::Div(x, Like(x, 6)), Like(x, 0.5))));
}

template <typename V>
HWY_INLINE V Shrink(V x, V lambda, V bias) {
  return hn::IfThenElse(hn::Lt(x, hn::Neg(lambda)), hn::Add(x, bias),
                        hn::IfThenElseZero(hn::Gt(x, lambda), hn::Sub(x, bias)));
}

// In f64, the product of an f32 and a quotient of up to 26 bits is exact.
template <typename V>
HWY_INLINE V TruncatedRemainder(V x, V y) {
  if constexpr (kIsSingle<V>) {
    const auto short_quotient = hn::Lt(hn::Abs(x), hn::Mul(hn::Abs(y), Splat(0x1p26F)));
    if (HWY_LIKELY(hn::AllTrue(kFloatTag, hn::And(short_quotient, hn::IsFinite(y))))) {
      const auto remainder = [](Doubles a, Doubles b)
                                 HWY_ATTR { return hn::NegMulAdd(hn::Trunc(hn::Div(a, b)), b, a); };
      return hn::CopySign(InDoubles(remainder, x, y), x);
    }
  }
  return ByLane([](double a, double b) HWY_ATTR { return std::fmod(a, b); }, x, y);
}

template <typename V>
HWY_INLINE V FlooredRemainder(V x, V y) {
  const V zero = Like(x, 0);
  const V rest = TruncatedRemainder(x, y);
  const auto wrong_sign = hn::Xor(hn::Lt(rest, zero), hn::Lt(y, zero));
  return hn::IfThenElse(hn::Eq(rest, zero), hn::CopySign(zero, y),
                        hn::IfThenElse(wrong_sign, hn::Add(rest, y), rest));
}

template <typename V>
HWY_INLINE auto IsInfinite(V x, V negative, V positive) {
  const V wanted = hn::IfThenElse(hn::Lt(x, Like(x, 0)), negative, positive);
  return Bools(hn::AndNot(hn::Eq(wanted, Like(x, 0)), hn::IsInf(x)), x);
}

template <typename T>
Loop LoopOf(Primitive primitive) {
  switch (primitive) {
    case kAbs:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Abs(x); });
    case kCeil:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Ceil(x); });
    case kFloor:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Floor(x); });
    case kHardSwish:
      return Map<T, T>([](auto x) HWY_ATTR { return HardSwish(x); });
    case kNeg:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Neg(x); });
    case kReciprocal:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Div(Like(x, 1), x); });
    case kRelu:
      return Map<T, T>([](auto x) HWY_ATTR { return AtLeast(x, Like(x, 0)); });
    case kRound:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Round(x); });
    case kSign:
      return Map<T, T>([](auto x) HWY_ATTR {
        return hn::IfThenElse(hn::Gt(hn::Abs(x), Like(x, 0)), hn::CopySign(Like(x, 1), x), x);
      });
    case kSoftsign:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Div(x, hn::Add(Like(x, 1), hn::Abs(x))); });
    case kSqrt:
      return Map<T, T>([](auto x) HWY_ATTR { return hn::Sqrt(x); });
    case kAdd:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Add(x, y); });
    case kSub:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Sub(x, y); });
    case kMul:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Mul(x, y); });
    case kDiv:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return hn::Div(x, y); });
    case kFmod:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return TruncatedRemainder(x, y); });
    case kMod:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return FlooredRemainder(x, y); });
    case kMin:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return Smaller(x, y); });
    case kMax:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return Larger(x, y); });
    case kLeakyRelu:
    case kPRelu:
      return Map<T, T, T>([](auto x, auto slope) HWY_ATTR {
        return hn::IfThenElse(hn::Lt(x, Like(x, 0)), hn::Mul(x, slope), x);
      });
    case kThresholdedRelu:
      return Map<T, T, T>([](auto x, auto alpha)
                              HWY_ATTR { return hn::IfThenElseZero(hn::Gt(x, alpha), x); });
    case kClip:
      return Map<T, T, T, T>([](auto x, auto low, auto high)
                                 HWY_ATTR { return Between(x, low, high); });
    case kHardSigmoid:
      return Map<T, T, T, T>([](auto x, auto alpha, auto beta)
                                 HWY_ATTR { return Ramp(Line(x, alpha, beta)); });
    case kShrink:
      return Map<T, T, T, T>([](auto x, auto lambda, auto bias)
                                 HWY_ATTR { return Shrink(x, lambda, bias); });
    case kNormalize:
      return Map<T, T, T, T, T>([](auto x, auto mean, auto factor, auto bias) HWY_ATTR {
        return hn::MulAdd(hn::Sub(x, mean), factor, bias);
      });
    case kEqual:
      return Map<uint8_t, T, T>([](auto x, auto y) HWY_ATTR { return Bools(hn::Eq(x, y), x); });
    case kLess:
      return Map<uint8_t, T, T>([](auto x, auto y) HWY_ATTR { return Bools(hn::Lt(x, y), x); });
    case kLessOrEqual:
      return Map<uint8_t, T, T>([](auto x, auto y) HWY_ATTR { return Bools(hn::Le(x, y), x); });
    case kIsNaN:
      return Map<uint8_t, T>([](auto x) HWY_ATTR { return Bools(hn::IsNaN(x), x); });
    case kIsInf:
      return Map<uint8_t, T, T, T>([](auto... operands)
                                       HWY_ATTR { return IsInfinite(operands...); });
    default:
      return nullptr;
  }
}

Loop ArithmeticLoop(Primitive primitive, DType dtype) {
  return dtype == DType::kF32 ? LoopOf<float>(primitive) : LoopOf<double>(primitive);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ArithmeticLoop);

Loop FindArithmeticLoop(Primitive primitive, DType dtype) {
  return TENON_DISPATCH(ArithmeticLoop)(primitive, dtype);
}

}  // namespace tenon::simd
#endif
