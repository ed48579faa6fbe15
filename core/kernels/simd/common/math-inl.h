// Functions of f32 and f64 vectors, for every kernel here. Unlike Highway's own they are right on
// NaN and infinity, and each lane's result depends on that lane alone. They are within four last
// places of the true value, at an argument as close to the given one. Denormal results may be
// flushed.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
#endif

#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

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

template <typename V>
inline constexpr bool kIsSingle = sizeof(hn::TFromV<V>) == 4;

// A constant in the type of a vector, which may have one value for f32 and another for f64.
template <typename V>
HWY_INLINE V Like(V /*model*/, double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}
template <typename V>
HWY_INLINE V Like(V model, double single, double wide) {
  return Like(model, kIsSingle<V> ? single : wide);
}

inline constexpr double kRealInfinity = std::numeric_limits<double>::infinity();

// The coefficients start at the highest power.
template <typename V, typename... Rest>
HWY_INLINE V Polynomial(V x, double highest, Rest... rest) {
  V sum = Like(x, highest);
  ((sum = hn::MulAdd(sum, x, Like(x, rest))), ...);
  return sum;
}

template <double (*kCoefficient)(int), int kPower>
inline constexpr double kTerm = kCoefficient(kPower);

template <double (*kCoefficient)(int), typename V, int... kIndices>
HWY_INLINE V SeriesOf(V x, std::integer_sequence<int, kIndices...> /*indices*/) {
  return Polynomial(x, kTerm<kCoefficient, sizeof...(kIndices) - 1 - kIndices>...);
}

// A power series, to as many terms as f32 or f64 needs.
template <double (*kCoefficient)(int), int kSingleTerms, int kWideTerms, typename V>
HWY_INLINE V Series(V x) {
  return SeriesOf<kCoefficient>(
      x, std::make_integer_sequence<int, kIsSingle<V> ? kSingleTerms : kWideTerms>());
}

constexpr double InverseFactorial(int n) {
  double factorial = 1;
  for (int i = 2; i <= n; ++i) factorial *= i;
  return 1 / factorial;
}

// In these three a NaN in x passes through, and a bound that is NaN has no effect. x86's
// instructions give their second operand unless the first beats it.
template <typename V>
HWY_INLINE V AtLeast(V x, V low) {
  return HWY_ARCH_X86 ? hn::Max(low, x) : hn::IfThenElse(hn::Lt(x, low), low, x);
}
template <typename V>
HWY_INLINE V AtMost(V x, V high) {
  return HWY_ARCH_X86 ? hn::Min(high, x) : hn::IfThenElse(hn::Gt(x, high), high, x);
}
template <typename V>
HWY_INLINE V Between(V x, V low, V high) {
  return AtMost(AtLeast(x, low), high);
}

// NaN if either is.
template <typename Vector>
HWY_INLINE Vector Larger(Vector a, Vector b) {
  return hn::IfThenElse(hn::IsNaN(b), b, AtLeast(a, b));
}

template <typename Vector>
HWY_INLINE Vector Smaller(Vector a, Vector b) {
  return hn::IfThenElse(hn::IsNaN(b), b, AtMost(a, b));
}

// The first part of ln 2 is short enough for its products with exponents to be exact.
inline constexpr double kLn2Head[] = {0x1.62ep-1, 0x1.62e42feep-1};
inline constexpr double kLn2Tail[] = {std::numbers::ln2 - kLn2Head[0], 0x1.a39ef35793c76p-33};

// Splits x into n ln 2 + r, gives r, and sets `power` to 2^(n - lowered), which must be normal.
template <typename V>
HWY_INLINE V SplitExponent(V x, V lowered, V& power) {
  const hn::DFromV<V> tag;
  // Adding this leaves the whole number, with the exponent's bias, in the lowest bits.
  const V rounder = hn::Sub(Like(x, 0x1.8p23 + 127, 0x1.8p52 + 1023), lowered);
  const V shifted = hn::MulAdd(x, Like(x, std::numbers::log2e), rounder);
  const V whole = hn::Sub(shifted, rounder);
  const auto bits = hn::BitCast(hn::RebindToUnsigned<decltype(tag)>(), shifted);
  power = hn::BitCast(tag, hn::ShiftLeft<hwy::MantissaBits<hn::TFromV<V>>()>(bits));
  return hn::NegMulAdd(whole, Like(x, kLn2Tail[0], kLn2Tail[1]),
                       hn::NegMulAdd(whole, Like(x, kLn2Head[0], kLn2Head[1]), x));
}

constexpr double ExpTerm(int power) { return InverseFactorial(power); }
constexpr double Expm1Term(int power) { return InverseFactorial(power + 2); }

// exp(x) / 2^lowered, where that is normal.
template <typename V>
HWY_INLINE V LoweredExp(V x, V lowered) {
  V power;
  const V rest = SplitExponent(x, lowered, power);
  return hn::Mul(Series<ExpTerm, 8, 14>(rest), power);
}

// Below this, exp is denormal.
template <typename V>
HWY_INLINE V LeastExponent(V model) {
  return Like(model, -87.33, -708.39);
}

// For x from LeastExponent to 88 (in f64, 709), or NaN. In f32 it is two steps shorter than the
// others, and up to two last places off.
template <typename V>
HWY_INLINE V QuickExp(V x) {
  if constexpr (!kIsSingle<V>) return LoweredExp(x, Like(x, 0));
  V power;
  const V rest = SplitExponent(x, Like(x, 0), power);
  // A minimax fit on [-ln 2 / 2, ln 2 / 2].
  return hn::Mul(
      Polynomial(rest, 0.00829031464, 0.0418979303, 0.166676362, 0.499991495, 0.999999707, 1),
      power);
}

// For x up to 88 (in f64, 709), or NaN.
template <typename V>
HWY_INLINE V ExpWithoutOverflow(V x) {
  const auto vanishes = hn::Lt(x, LeastExponent(x));
  return hn::IfThenZeroElse(vanishes, LoweredExp(hn::IfThenZeroElse(vanishes, x), Like(x, 0)));
}

// The last doubling comes apart, as 2^128 is no f32.
template <typename V>
HWY_INLINE V Exponential(V x) {
  const auto vanishes = hn::Lt(x, LeastExponent(x));
  const V lowered = hn::IfThenElseZero(hn::Gt(x, Like(x, 0)), Like(x, 1));
  const V part = LoweredExp(hn::IfThenZeroElse(vanishes, AtMost(x, Like(x, 89, 710))), lowered);
  return hn::IfThenZeroElse(vanishes, hn::Mul(part, hn::Add(lowered, Like(x, 1))));
}

// exp(x) - 1 for |x| up to 80, or NaN.
template <typename V>
HWY_INLINE V BoundedExpm1(V x) {
  V power;
  const V rest = SplitExponent(x, Like(x, 0), power);
  const V small = hn::MulAdd(hn::Mul(rest, rest), Series<Expm1Term, 6, 12>(rest), rest);
  return hn::MulAdd(small, power, hn::Sub(power, Like(x, 1)));
}

// numerator / (1 + exp(-x))
template <typename V>
HWY_INLINE V Logistic(V numerator, V x) {
  // Past -80 it adds nothing to 1.
  const V power = QuickExp(AtLeast(hn::Neg(x), Like(x, -80)));
  return hn::Div(numerator, hn::IfThenElse(hn::Lt(x, LeastExponent(x)), Like(x, kRealInfinity),
                                           hn::Add(Like(x, 1), power)));
}

template <typename V>
HWY_INLINE V Sigmoid(V x) {
  return Logistic(Like(x, 1), x);
}

template <typename V>
HWY_INLINE V HyperbolicTangent(V x) {
  const V grown = BoundedExpm1(AtMost(hn::Abs(hn::Add(x, x)), Like(x, 40)));
  return hn::CopySignToAbs(hn::Div(grown, hn::Add(grown, Like(x, 2))), x);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_MATH_INL_H_
