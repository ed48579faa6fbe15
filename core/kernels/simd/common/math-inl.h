// Functions of f32 vectors, for every kernel here. Unlike Highway's own they are right on NaN and
// infinity, and each lane's result depends on that lane alone. They are within four last places of
// the true value, at an argument as close to the given one. Denormal results may be flushed.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
#endif

#include <cstdint>
#include <numbers>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
inline constexpr FloatTag kFloatTag;
inline constexpr int64_t kLanes = hn::MaxLanes(kFloatTag);

using IntTag = hn::RebindToSigned<FloatTag>;
using Ints = hn::Vec<IntTag>;
inline constexpr IntTag kIntTag;

HWY_INLINE Floats Splat(float value) { return hn::Set(kFloatTag, value); }

// The coefficients start at the highest power.
template <typename... Rest>
HWY_INLINE Floats Polynomial(Floats x, float highest, Rest... rest) {
  Floats sum = Splat(highest);
  ((sum = hn::MulAdd(sum, x, Splat(rest))), ...);
  return sum;
}

// NaN if either is.
template <typename Vector>
HWY_INLINE Vector Larger(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Gt(b, a), hn::IsNaN(b)), b, a);
}

template <typename Vector>
HWY_INLINE Vector Smaller(Vector a, Vector b) {
  return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(b)), b, a);
}

// In these three a NaN in x passes through, and a bound that is NaN has no effect.
#if HWY_ARCH_X86
// These instructions give their second operand unless the first beats it.
HWY_INLINE Floats AtLeast(Floats x, Floats low) { return hn::Max(low, x); }
HWY_INLINE Floats AtMost(Floats x, Floats high) { return hn::Min(high, x); }
#else
HWY_INLINE Floats AtLeast(Floats x, Floats low) { return hn::IfThenElse(hn::Lt(x, low), low, x); }
HWY_INLINE Floats AtMost(Floats x, Floats high) { return hn::IfThenElse(hn::Gt(x, high), high, x); }
#endif
HWY_INLINE Floats Between(Floats x, Floats low, Floats high) {
  return AtMost(AtLeast(x, low), high);
}

// Splits x into n ln 2 + r, and gives exp(r) and n. For |x| below 200.
HWY_INLINE Floats ExpMantissa(Floats x, hn::Vec<hn::RebindToSigned<FloatTag>>& n) {
  const hn::RebindToSigned<FloatTag> ints;
  // Adding this leaves a whole number in the lowest bits.
  const Floats rounder = Splat(0x1.8p23F);
  const Floats shifted = hn::MulAdd(x, Splat(std::numbers::log2e_v<float>), rounder);
  n = hn::Sub(hn::BitCast(ints, shifted), hn::BitCast(ints, rounder));
  const Floats whole = hn::Sub(shifted, rounder);
  // The first part of ln 2 is short enough for its product to be exact.
  constexpr float kLn2Head = 0x1.62ep-1F;
  constexpr auto kLn2Tail = static_cast<float>(std::numbers::ln2 - kLn2Head);
  const Floats r = hn::NegMulAdd(whole, Splat(kLn2Tail), hn::NegMulAdd(whole, Splat(kLn2Head), x));
  return Polynomial(r, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F);
}

// For n from -126 to 127.
template <typename Ints>
HWY_INLINE Floats PowerOfTwo(Ints n) {
  return hn::BitCast(kFloatTag, hn::ShiftLeft<23>(hn::Add(n, hn::Set(hn::DFromV<Ints>(), 127))));
}

// Below this, exp is denormal.
inline constexpr float kLeastExponent = -87.33F;

// For x up to 88, or NaN.
HWY_INLINE Floats ExpWithoutOverflow(Floats x) {
  const auto vanishes = hn::Lt(x, Splat(kLeastExponent));
  hn::Vec<hn::RebindToSigned<FloatTag>> n;
  const Floats mantissa = ExpMantissa(hn::IfThenZeroElse(vanishes, x), n);
  return hn::IfThenZeroElse(vanishes, hn::Mul(mantissa, PowerOfTwo(n)));
}

HWY_INLINE Floats Exponential(Floats x) {
  const auto vanishes = hn::Lt(x, Splat(kLeastExponent));
  hn::Vec<hn::RebindToSigned<FloatTag>> n;
  const Floats mantissa = ExpMantissa(hn::IfThenZeroElse(vanishes, AtMost(x, Splat(89))), n);
  // In two steps, as 2^128 is no f32.
  const auto half = hn::ShiftRight<1>(n);
  return hn::IfThenZeroElse(
      vanishes, hn::Mul(hn::Mul(mantissa, PowerOfTwo(half)), PowerOfTwo(hn::Sub(n, half))));
}

HWY_INLINE Floats Sigmoid(Floats x) {
  const Floats small = ExpWithoutOverflow(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, Splat(0)), small, Splat(1)), hn::Add(Splat(1), small));
}

// Tanh and Erf use their Taylor series near 0, where the general form cancels.
HWY_INLINE Floats HyperbolicTangent(Floats x) {
  const Floats small = ExpWithoutOverflow(hn::Mul(hn::Abs(x), Splat(-2)));
  const Floats far = hn::Div(hn::Sub(Splat(1), small), hn::Add(Splat(1), small));
  const Floats series =
      Polynomial(hn::Mul(x, x), 62.0F / 2835, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1.0F);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), Splat(0.3F)), hn::Mul(x, series), hn::CopySign(far, x));
}

// 1 - erf(a) for a >= 0, as exp(a p(a)). p is a least-squares fit on [0, 4.2], weighted by
// a max(erfc a, 1e-3). Past that the result is below 3e-9, and taken as 0.
HWY_INLINE Floats ErfComplement(Floats a) {
  const Floats p =
      Polynomial(a, 2.75941261e-06F, -4.80078015e-05F, 0.000330485782F, -0.000982752652F,
                 -0.000706716441F, 0.0197689533F, -0.103009984F, -0.636578858F, -1.12838149F);
  return hn::IfThenZeroElse(hn::Gt(a, Splat(4.2F)), ExpWithoutOverflow(hn::Mul(a, p)));
}

HWY_INLINE Floats Erf(Floats x) {
  const Floats far = hn::Sub(Splat(1), ErfComplement(hn::Abs(x)));
  const Floats series =
      Polynomial(hn::Mul(x, x), -1.0F / 1320, 1.0F / 216, -1.0F / 42, 0.1F, -1.0F / 3, 1.0F);
  const Floats near = hn::Mul(hn::Mul(x, Splat(2 * std::numbers::inv_sqrtpi_v<float>)), series);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), Splat(0.5F)), near, hn::CopySign(far, x));
}

// The normal distribution's P(X > |x|) is exp(-x^2 / 2) t p(t), with t = 3 / (3 + |x|). p is a
// minimax fit of the relative error, for all x where the result is not denormal.
HWY_INLINE Floats Gelu(Floats x) {
  const Floats t = hn::Div(Splat(3), hn::Add(Splat(3), hn::Abs(x)));
  const Floats p =
      Polynomial(t, -0.0232302547F, 0.131809592F, -0.275735199F, 0.223902121F, -0.0566737019F,
                 0.121268816F, 0.112086959F, 0.133619249F, 0.132952437F);
  const Floats tail =
      hn::Mul(ExpWithoutOverflow(hn::Mul(hn::Mul(x, Splat(-0.5F)), x)), hn::Mul(t, p));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, Splat(0)), tail, hn::Sub(Splat(1), tail)));
}

// (1 + tanh u) / 2 is sigmoid 2u.
HWY_INLINE Floats GeluTanh(Floats x) {
  constexpr auto kScale = static_cast<float>(2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  return hn::Mul(x, Sigmoid(hn::Mul(x, Polynomial(hn::Mul(x, x), 0.044715F * kScale, kScale))));
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
