// The circular functions and their inverses, to the accuracy that common/math-inl.h states.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TRIGONOMETRIC_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TRIGONOMETRIC_INL_H_
#undef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TRIGONOMETRIC_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TRIGONOMETRIC_INL_H_
#endif

#include <cmath>
#include <numbers>

#include "core/base/os/trigonometry.h"
#include "core/kernels/simd/elementwise/widen-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

// Splits x into n pi / 2 + r, and gives r. `turns` gets n in its lowest bits. Up to kFarthestAngle,
// the products of n with the first two parts of pi / 2 are exact.
inline constexpr double kFarthestAngle = 0x1p21;

HWY_INLINE Doubles SplitAngle(Doubles x, Doubles& turns) {
  const Doubles rounder = Like(x, 0x1.8p52);
  turns = hn::MulAdd(x, Like(x, 2 * std::numbers::inv_pi), rounder);
  const Doubles n = hn::Sub(turns, rounder);
  x = hn::NegMulAdd(n, Like(x, 0x1.921fb544p0), x);
  x = hn::NegMulAdd(n, Like(x, 0x1.0b4611a6p-34), x);
  return hn::NegMulAdd(n, Like(x, 0x1.3198a2e037073p-69), x);
}

// In f64, since near a multiple of pi nearly all of x cancels.
HWY_INLINE Floats SplitAngle(Floats x, Floats& turns) {
  Doubles lower_turns;
  Doubles upper_turns;
  const Doubles lower = SplitAngle(LowerDoubles(x), lower_turns);
  const Doubles upper = SplitAngle(UpperDoubles(x), upper_turns);
  turns = hn::ConcatEven(kFloatTag, hn::BitCast(kFloatTag, upper_turns),
                         hn::BitCast(kFloatTag, lower_turns));
  return Narrowed(lower, upper);
}

constexpr double SineTerm(int power) {
  return (power % 2 == 0 ? 1 : -1) * InverseFactorial(2 * power + 1);
}
constexpr double CosineTerm(int power) {
  return (power % 2 == 0 ? 1 : -1) * InverseFactorial(2 * power);
}

enum class Circular { kSine, kCosine, kTangent };

template <Circular kKind>
double CircularOfFarAngle(double x, double /*unused*/) {
  if (kKind == Circular::kTangent) return os::Tan(x);
  return kKind == Circular::kSine ? os::Sin(x) : os::Cos(x);
}

template <Circular kKind, typename V>
HWY_INLINE V CircularFunction(V x) {
  const hn::DFromV<V> tag;
  const hn::RebindToUnsigned<decltype(tag)> words;
  constexpr int kSignBit = 8 * sizeof(hn::TFromV<V>) - 1;
  V turns;
  const V rest = SplitAngle(x, turns);
  const V square = hn::Mul(rest, rest);
  const V sine = hn::Mul(rest, Series<SineTerm, 5, 9>(square));
  const V cosine = Series<CosineTerm, 6, 9>(square);
  // The cosine is the sine of a quarter turn more.
  const auto quadrant =
      hn::Add(hn::BitCast(words, turns), hn::Set(words, kKind == Circular::kCosine ? 1 : 0));
  const auto odd = hn::RebindMask(tag, hn::TestBit(quadrant, hn::Set(words, 1)));
  V result = hn::IfThenElse(odd, cosine, sine);
  if constexpr (kKind == Circular::kTangent) {
    result = hn::Div(result, hn::IfThenElse(odd, hn::Neg(sine), cosine));
  } else {
    result =
        hn::Xor(result, hn::BitCast(tag, hn::ShiftLeft<kSignBit>(hn::ShiftRight<1>(quadrant))));
  }
  const auto far = hn::Gt(hn::Abs(x), Like(x, kFarthestAngle));
  if (HWY_LIKELY(hn::AllFalse(tag, far))) return result;
  return hn::IfThenElse(far, ByLane(CircularOfFarAngle<kKind>, x, x), result);
}

constexpr double ArctangentTerm(int power) {
  return (power % 2 == 0 ? -1.0 : 1.0) / (2 * power + 3);
}

// The angle of a point in the first quadrant, from the nearest of 0, pi / 4 and pi / 2.
template <typename V>
HWY_INLINE V Angle(V y, V x) {
  const V tangent_of_eighth = Like(x, std::numbers::sqrt2 - 1);
  const auto low = hn::Lt(y, hn::Mul(x, tangent_of_eighth));
  const auto high = hn::Lt(x, hn::Mul(y, tangent_of_eighth));
  const auto pick = [&](V if_low, V between, V if_high) HWY_ATTR {
    return hn::IfThenElse(low, if_low, hn::IfThenElse(high, if_high, between));
  };
  const V z = hn::Div(pick(y, hn::Sub(y, x), hn::Neg(x)), pick(x, hn::Add(y, x), y));
  const V square = hn::Mul(z, z);
  return hn::Add(pick(Like(x, 0), Like(x, std::numbers::pi / 4), Like(x, std::numbers::pi / 2)),
                 hn::MulAdd(hn::Mul(z, square), Series<ArctangentTerm, 8, 19>(square), z));
}

// sqrt(1 - x^2), without cancelling.
template <typename V>
HWY_INLINE V OtherSide(V x) {
  return hn::Sqrt(hn::Mul(hn::Sub(Like(x, 1), x), hn::Add(Like(x, 1), x)));
}

template <typename V>
HWY_INLINE V Atan(V x) {
  return hn::CopySign(Angle(hn::Abs(x), Like(x, 1)), x);
}

template <typename V>
HWY_INLINE V Asin(V x) {
  return hn::CopySign(Angle(hn::Abs(x), OtherSide(x)), x);
}

template <typename V>
HWY_INLINE V Acos(V x) {
  const V angle = Angle(OtherSide(x), hn::Abs(x));
  return hn::IfThenElse(hn::Lt(x, Like(x, 0)), hn::Sub(Like(x, std::numbers::pi), angle), angle);
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TRIGONOMETRIC_INL_H_
