// The functions that are built on exp and log, to the accuracy that common/math-inl.h states.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_COMMON_EXPONENTIAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_COMMON_EXPONENTIAL_INL_H_
#undef TENON_CORE_KERNELS_SIMD_COMMON_EXPONENTIAL_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_COMMON_EXPONENTIAL_INL_H_
#endif

#include <limits>
#include <numbers>

#include "core/kernels/simd/common/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <typename V>
HWY_INLINE V Expm1(V x) {
  const V bounded = BoundedExpm1(Between(x, Like(x, -40), Like(x, 40)));
  const auto large = hn::Gt(x, Like(x, 40));
  if (HWY_LIKELY(hn::AllFalse(hn::DFromV<V>(), large))) return bounded;
  return hn::IfThenElse(large, Exponential(x), bounded);
}

// x above 0, else alpha * (exp(argument) - 1).
template <typename V>
HWY_INLINE V Elu(V x, V alpha, V argument) {
  const auto below = hn::Lt(x, Like(x, 0));
  return hn::IfThenElse(below, hn::Mul(alpha, Expm1(hn::IfThenElseZero(below, argument))), x);
}

// exp(a) / 2 for a >= 0, which is finite a little further than exp.
template <typename V>
HWY_INLINE V HalfExp(V a) {
  const V quarter = LoweredExp(AtMost(a, Like(a, 90, 711)), Like(a, 2));
  return hn::Add(quarter, quarter);
}

template <typename V>
HWY_INLINE V Cosh(V x) {
  const V half = HalfExp(hn::Abs(x));
  return hn::Add(half, hn::Div(Like(x, 0.25), half));
}

constexpr double SinhTerm(int power) { return InverseFactorial(2 * power + 1); }

template <typename V>
HWY_INLINE V Sinh(V x) {
  const V half = HalfExp(hn::Abs(x));
  const V far = hn::CopySign(hn::Sub(half, hn::Div(Like(x, 0.25), half)), x);
  const V near = hn::Mul(x, Series<SinhTerm, 6, 10>(hn::Mul(x, x)));
  return hn::IfThenElse(hn::Lt(hn::Abs(x), Like(x, 1)), near, far);
}

constexpr double LogTerm(int power) { return 2.0 / (2 * power + 3); }

// log(1 + f) is 2 atanh(s) with s = f / (2 + f). Its first term, 2 s, is f - s f.
template <int kSingleTerms, int kWideTerms, typename V>
HWY_INLINE V LogNearOne(V f) {
  const V s = hn::Div(f, hn::Add(f, Like(f, 2)));
  const V square = hn::Mul(s, s);
  return hn::NegMulAdd(
      s, hn::NegMulAdd(square, Series<LogTerm, kSingleTerms, kWideTerms>(square), f), f);
}

template <typename V>
HWY_INLINE V Logarithm(V x) {
  using T = hn::TFromV<V>;
  const hn::DFromV<V> tag;
  const hn::RebindToUnsigned<decltype(tag)> words;
  const auto denormal = hn::Lt(x, Like(x, std::numeric_limits<T>::min()));
  const V normal = hn::IfThenElse(denormal, hn::Mul(x, Like(x, 0x1p64)), x);
  // The exponent field is made to step at sqrt(1/2), which centres the mantissa on 1.
  const auto root = hn::BitCast(words, Like(x, std::numbers::sqrt2 / 2));
  const auto bits =
      hn::Add(hn::BitCast(words, normal), hn::Sub(hn::BitCast(words, Like(x, 1)), root));
  const V mantissa =
      hn::BitCast(tag, hn::Add(hn::And(bits, hn::Set(words, hwy::MantissaMask<T>())), root));
  // The last place of this is 1, so the field becomes a number in its lowest bits.
  const V frame = Like(x, 0x1p23, 0x1p52);
  const V field = hn::Or(hn::BitCast(tag, hn::ShiftRight<hwy::MantissaBits<T>()>(bits)), frame);
  const V origin = hn::Add(frame, Like(x, 127, 1023));
  const V exponent = hn::Sub(field, hn::IfThenElse(denormal, hn::Add(origin, Like(x, 64)), origin));
  const V low = hn::MulAdd(exponent, Like(x, kLn2Tail[0], kLn2Tail[1]),
                           LogNearOne<4, 10>(hn::Sub(mantissa, Like(x, 1))));
  const V log = hn::MulAdd(exponent, Like(x, kLn2Head[0], kLn2Head[1]), low);
  const V edge = hn::IfThenElse(hn::Eq(x, Like(x, 0)), Like(x, -kRealInfinity), Like(x, kNan));
  return hn::IfThenElse(hn::Gt(x, Like(x, 0)),
                        hn::IfThenElse(hn::Lt(x, Like(x, kRealInfinity)), log, x), edge);
}

// What rounding 1 + x loses comes back through the derivative.
template <typename V>
HWY_INLINE V Log1p(V x) {
  const V sum = hn::Add(x, Like(x, 1));
  const V lost = hn::Div(hn::Sub(x, hn::Sub(sum, Like(x, 1))), sum);
  return hn::Add(Logarithm(sum), hn::IfThenZeroElse(hn::IsNaN(lost), lost));
}

// asinh or acosh of a, from what log1p takes. Far out, where a square overflows, both are log(2 a).
template <typename V>
HWY_INLINE V InverseHyperbolic(V a, V argument) {
  const auto far = hn::Gt(a, Like(a, 0x1p28));
  return hn::Add(Log1p(hn::IfThenElse(far, hn::Sub(a, Like(a, 1)), argument)),
                 hn::IfThenElseZero(far, Like(a, std::numbers::ln2)));
}

template <typename V>
HWY_INLINE V Asinh(V x) {
  const V a = hn::Abs(x);
  const V square = hn::Mul(a, a);
  const V root = hn::Sqrt(hn::Add(square, Like(x, 1)));
  return hn::CopySign(InverseHyperbolic(a, hn::Add(a, hn::Div(square, hn::Add(root, Like(x, 1))))),
                      x);
}

template <typename V>
HWY_INLINE V Acosh(V x) {
  const V t = hn::Sub(x, Like(x, 1));
  const V result = InverseHyperbolic(x, hn::Add(t, hn::Sqrt(hn::Mul(t, hn::Add(t, Like(x, 2))))));
  return hn::IfThenElse(hn::Lt(t, Like(x, 0)), Like(x, kNan), result);
}

template <typename V>
HWY_INLINE V Atanh(V x) {
  const V a = hn::Abs(x);
  return hn::CopySign(hn::Mul(Like(x, 0.5), Log1p(hn::Div(hn::Add(a, a), hn::Sub(Like(x, 1), a)))),
                      x);
}

template <typename V>
HWY_INLINE V Softplus(V x) {
  return hn::Add(AtLeast(x, Like(x, 0)),
                 LogNearOne<7, 17>(ExpWithoutOverflow(hn::Neg(hn::Abs(x)))));
}

// Corrects a result that tends to x exp(argument). In f64 that is normal some way further than exp.
template <typename V>
HWY_INLINE V WithTail(V result, V x, V argument) {
  if constexpr (kIsSingle<V>) return result;
  const auto in_tail = hn::And(hn::Lt(argument, LeastExponent(x)), hn::Gt(argument, Like(x, -750)));
  const V raised = LoweredExp(hn::IfThenElseZero(in_tail, argument), Like(x, -64));
  return hn::IfThenElse(in_tail, hn::Mul(hn::Mul(x, raised), Like(x, 0x1p-64)), result);
}

template <typename V>
HWY_INLINE V Swish(V x, V alpha) {
  const V argument = hn::Mul(alpha, x);
  return WithTail(Logistic(x, argument), x, argument);
}

// With e = exp(x) and n = e (e + 2), tanh(softplus(x)) is n / (n + 2).
template <typename V>
HWY_INLINE V Mish(V x) {
  const V e = ExpWithoutOverflow(AtMost(x, Like(x, 20)));
  const V n = hn::MulAdd(e, e, hn::Add(e, e));
  return WithTail(hn::Mul(x, hn::Div(n, hn::Add(n, Like(x, 2)))), x, x);
}

// (1 + tanh u) / 2 is sigmoid 2u.
template <typename V>
HWY_INLINE V GeluTanh(V x) {
  constexpr double kScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return Logistic(x, hn::Mul(x, Polynomial(hn::Mul(x, x), 0.044715 * kScale, kScale)));
}

// 1 - erf(a) for a >= 0, as exp(a p(a)). p is a least-squares fit on [0, 4.2], weighted by
// a max(erfc a, 1e-3). Past that the result is below 3e-9, and taken as 0.
HWY_INLINE Floats ErfComplement(Floats a) {
  const Floats p =
      Polynomial(a, 2.75941261e-06F, -4.80078015e-05F, 0.000330485782F, -0.000982752652F,
                 -0.000706716441F, 0.0197689533F, -0.103009984F, -0.636578858F, -1.12838149F);
  return hn::IfThenZeroElse(hn::Gt(a, Splat(4.2F)), ExpWithoutOverflow(hn::Mul(a, p)));
}

// Near 0, where the general form cancels, this takes the Taylor series.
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

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_EXPONENTIAL_INL_H_
