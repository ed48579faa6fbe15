// The loops of the transcendental functions, in f32 and f64.
#include <cmath>
#include <numbers>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/elementwise/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/function_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/exponential-inl.h"
#include "core/kernels/simd/elementwise/map-inl.h"
#include "core/kernels/simd/elementwise/trigonometric-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using enum Primitive;
using HWY_NAMESPACE::Erf;
using HWY_NAMESPACE::Gelu;

HWY_INLINE Doubles Erf(Doubles x) {
  return ByLane([](double lane, double) { return std::erf(lane); }, x, x);
}

HWY_INLINE Doubles Gelu(Doubles x) {
  const Doubles twice = ByLane([](double lane, double) { return std::erfc(lane); },
                               hn::Div(x, Like(x, -std::numbers::sqrt2)), x);
  return hn::Mul(hn::Mul(x, Like(x, 0.5)), twice);
}

HWY_INLINE Doubles AnyPower(Doubles x, Doubles y) {
  return ByLane([](double base, double exponent) { return std::pow(base, exponent); }, x, y);
}

// In f64, since exp turns the absolute error of its argument into a relative one.
HWY_INLINE Floats AnyPower(Floats x, Floats y) {
  const Floats size = hn::Abs(x);
  Floats power = InDoubles([](Doubles base, Doubles exponent)
                               HWY_ATTR { return Exponential(hn::Mul(exponent, Logarithm(base))); },
                           size, y);
  const auto whole = hn::Eq(hn::Round(y), y);
  const Floats half = hn::Mul(y, Splat(0.5F));
  power = hn::IfThenElse(hn::Or(hn::Eq(y, Splat(0)), hn::Eq(size, Splat(1))), Splat(1), power);
  power = hn::IfThenElse(hn::AndNot(hn::Eq(hn::Round(half), half), whole), hn::CopySign(power, x),
                         power);
  const auto negative = hn::And(hn::Lt(x, Splat(0)), hn::IsFinite(x));
  return hn::IfThenElse(hn::AndNot(whole, negative), Like(x, kNan), power);
}

// The common exponents have short forms. A lane takes its own whatever its neighbours hold.
template <typename V>
HWY_INLINE V Power(V x, V y) {
  const hn::DFromV<V> tag;
  const auto squares = hn::Eq(y, Like(x, 2));
  const auto multiplies = hn::Or(squares, hn::Eq(y, Like(x, 3)));
  const V product = hn::Mul(hn::Mul(x, x), hn::IfThenElse(squares, Like(x, 1), x));
  if (hn::AllTrue(tag, multiplies)) return product;
  const auto roots = hn::AndNot(hn::Eq(x, Like(x, -kRealInfinity)), hn::Eq(y, Like(x, 0.5)));
  const V root = hn::Abs(hn::Sqrt(x));
  if (hn::AllTrue(tag, roots)) return root;
  return hn::IfThenElse(multiplies, product, hn::IfThenElse(roots, root, AnyPower(x, y)));
}

template <typename T>
Loop LoopOf(Primitive primitive) {
  switch (primitive) {
    case kAcos:
      return Map<T, T>([](auto x) HWY_ATTR { return Acos(x); });
    case kAcosh:
      return Map<T, T>([](auto x) HWY_ATTR { return Acosh(x); });
    case kAsin:
      return Map<T, T>([](auto x) HWY_ATTR { return Asin(x); });
    case kAsinh:
      return Map<T, T>([](auto x) HWY_ATTR { return Asinh(x); });
    case kAtan:
      return Map<T, T>([](auto x) HWY_ATTR { return Atan(x); });
    case kAtanh:
      return Map<T, T>([](auto x) HWY_ATTR { return Atanh(x); });
    case kCelu:
      return Map<T, T, T>([](auto x, auto alpha)
                              HWY_ATTR { return Elu(x, alpha, hn::Div(x, alpha)); });
    case kCos:
      return Map<T, T>([](auto x) HWY_ATTR { return CircularFunction<Circular::kCosine>(x); });
    case kCosh:
      return Map<T, T>([](auto x) HWY_ATTR { return Cosh(x); });
    case kElu:
      return Map<T, T, T>([](auto x, auto alpha) HWY_ATTR { return Elu(x, alpha, x); });
    case kErf:
      return Map<T, T>([](auto x) HWY_ATTR { return Erf(x); });
    case kExp:
      return Map<T, T>([](auto x) HWY_ATTR { return Exponential(x); });
    case kExpm1:
      return Map<T, T>([](auto x) HWY_ATTR { return Expm1(x); });
    case kGelu:
      return Map<T, T>([](auto x) HWY_ATTR { return Gelu(x); });
    case kGeluTanh:
      return Map<T, T>([](auto x) HWY_ATTR { return GeluTanh(x); });
    case kLog:
      return Map<T, T>([](auto x) HWY_ATTR { return Logarithm(x); });
    case kLog1p:
      return Map<T, T>([](auto x) HWY_ATTR { return Log1p(x); });
    case kMish:
      return Map<T, T>([](auto x) HWY_ATTR { return Mish(x); });
    case kPow:
      return Map<T, T, T>([](auto x, auto y) HWY_ATTR { return Power(x, y); });
    case kSelu:
      return Map<T, T, T, T>([](auto x, auto alpha, auto gamma)
                                 HWY_ATTR { return hn::Mul(gamma, Elu(x, alpha, x)); });
    case kSigmoid:
      return Map<T, T>([](auto x) HWY_ATTR { return Sigmoid(x); });
    case kSin:
      return Map<T, T>([](auto x) HWY_ATTR { return CircularFunction<Circular::kSine>(x); });
    case kSinh:
      return Map<T, T>([](auto x) HWY_ATTR { return Sinh(x); });
    case kSoftplus:
      return Map<T, T>([](auto x) HWY_ATTR { return Softplus(x); });
    case kSwish:
      return Map<T, T, T>([](auto x, auto alpha) HWY_ATTR { return Swish(x, alpha); });
    case kTan:
      return Map<T, T>([](auto x) HWY_ATTR { return CircularFunction<Circular::kTangent>(x); });
    case kTanh:
      return Map<T, T>([](auto x) HWY_ATTR { return HyperbolicTangent(x); });
    default:
      return nullptr;
  }
}

Loop FunctionLoop(Primitive primitive, DType dtype) {
  return dtype == DType::kF32 ? LoopOf<float>(primitive) : LoopOf<double>(primitive);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FunctionLoop);

Loop FindFunctionLoop(Primitive primitive, DType dtype) {
  return TENON_DISPATCH(FunctionLoop)(primitive, dtype);
}

}  // namespace tenon::simd
#endif
