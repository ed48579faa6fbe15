#include "core/kernels/simd/elementwise/elementwise_rows.h"

#include <cmath>

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/elementwise/elementwise_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// A unary formula ignores y.
struct Lane {
  Floats x;
  Floats y;
  Floats alpha;
  Floats beta;
  Floats gamma;
};

template <int kInputs, Floats (*kFormula)(const Lane&)>
HWY_FLATTEN void Map(const Row& row) {
  const auto* x = static_cast<const float*>(row.inputs[0]);
  const auto* y = static_cast<const float*>(row.inputs[kInputs - 1]);
  auto* output = static_cast<float*>(row.output);
  const Floats alpha = Splat(row.coefficients[0]);
  const Floats beta = Splat(row.coefficients[1]);
  const Floats gamma = Splat(row.coefficients[2]);
  const int64_t count = row.count;
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Lane lane = {hn::LoadU(kFloatTag, x + i), hn::LoadU(kFloatTag, y + i), alpha, beta,
                       gamma};
    hn::StoreU(kFormula(lane), kFloatTag, output + i);
  }
  if (i == count) return;
  const Lane lane = {hn::LoadN(kFloatTag, x + i, count - i), hn::LoadN(kFloatTag, y + i, count - i),
                     alpha, beta, gamma};
  hn::StoreN(kFormula(lane), kFloatTag, output + i, count - i);
}

// Rounded once, since the terms cancel at the foot of a ramp.
Floats Line(Floats x, Floats slope, Floats offset) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(x, slope, offset);
#else
  const hn::Repartition<double, FloatTag> wide;
  const auto line = [&](auto part) HWY_ATTR {
    return hn::DemoteTo(hn::Half<FloatTag>(), hn::MulAdd(part, hn::PromoteLowerTo(wide, slope),
                                                         hn::PromoteLowerTo(wide, offset)));
  };
  return hn::Combine(kFloatTag, line(hn::PromoteUpperTo(wide, x)),
                     line(hn::PromoteLowerTo(wide, x)));
#endif
}

Floats Leaky(Floats x, Floats slope) {
  return hn::IfThenElse(hn::Lt(x, Splat(0)), hn::Mul(x, slope), x);
}

Floats AbsOf(const Lane& v) { return hn::Abs(v.x); }
Floats ClipOf(const Lane& v) { return Between(v.x, v.alpha, v.beta); }
Floats ErfOf(const Lane& v) { return Erf(v.x); }
Floats ExpOf(const Lane& v) { return Exponential(v.x); }
Floats GeluOf(const Lane& v) { return Gelu(v.x); }
Floats GeluTanhOf(const Lane& v) { return GeluTanh(v.x); }
Floats HardSigmoidOf(const Lane& v) {
  return Between(Line(v.x, v.alpha, v.beta), Splat(0), Splat(1));
}
Floats HardSwishOf(const Lane& v) {
  return hn::Mul(v.x,
                 hn::Mul(Between(hn::Add(v.x, Splat(3)), Splat(0), Splat(6)), Splat(1.0F / 6)));
}
Floats LeakyReluOf(const Lane& v) { return Leaky(v.x, v.alpha); }
Floats NegOf(const Lane& v) { return hn::Neg(v.x); }
Floats ReluOf(const Lane& v) { return AtLeast(v.x, Splat(0)); }
Floats SigmoidOf(const Lane& v) { return Sigmoid(v.x); }
Floats SqrtOf(const Lane& v) { return hn::Sqrt(v.x); }
Floats SwishOf(const Lane& v) { return hn::Mul(v.x, Sigmoid(hn::Mul(v.alpha, v.x))); }
Floats TanhOf(const Lane& v) { return HyperbolicTangent(v.x); }

Floats AddOf(const Lane& v) { return hn::Add(v.x, v.y); }
Floats SubOf(const Lane& v) { return hn::Sub(v.x, v.y); }
Floats MulOf(const Lane& v) { return hn::Mul(v.x, v.y); }
Floats DivOf(const Lane& v) { return hn::Div(v.x, v.y); }
Floats MinOf(const Lane& v) { return Smaller(v.x, v.y); }
Floats MaxOf(const Lane& v) { return Larger(v.x, v.y); }
Floats PReluOf(const Lane& v) { return Leaky(v.x, v.y); }
Floats WeightedSumOf(const Lane& v) {
  return hn::Add(hn::Add(hn::Mul(v.alpha, v.x), hn::Mul(v.beta, v.y)), v.gamma);
}

// Only squares are vectorised. A square is exact in f64, so both ways round it alike.
Floats PowOf(const Lane& v) {
  if (hn::AllTrue(kFloatTag, hn::Eq(v.y, Splat(2)))) return hn::Mul(v.x, v.x);
  float bases[kLanes];
  float exponents[kLanes];
  hn::StoreU(v.x, kFloatTag, bases);
  hn::StoreU(v.y, kFloatTag, exponents);
  for (int64_t i = 0; i < kLanes; ++i) {
    bases[i] = static_cast<float>(std::pow(double{bases[i]}, double{exponents[i]}));
  }
  return hn::LoadU(kFloatTag, bases);
}

void Where(const Row& row) {
  const auto* condition = static_cast<const uint8_t*>(row.inputs[0]);
  const auto* x = static_cast<const float*>(row.inputs[1]);
  const auto* y = static_cast<const float*>(row.inputs[2]);
  auto* output = static_cast<float*>(row.output);
  const hn::RebindToSigned<FloatTag> ints;
  const hn::Rebind<uint8_t, FloatTag> bytes;
  const int64_t count = row.count;
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto flags = hn::PromoteTo(ints, hn::LoadU(bytes, condition + i));
    const auto unset = hn::RebindMask(kFloatTag, hn::Eq(flags, hn::Zero(ints)));
    hn::StoreU(hn::IfThenElse(unset, hn::LoadU(kFloatTag, y + i), hn::LoadU(kFloatTag, x + i)),
               kFloatTag, output + i);
  }
  for (; i < count; ++i) output[i] = condition[i] != 0 ? x[i] : y[i];
}

RowFunction FindUnary(UnaryKind kind) {
  switch (kind) {
    case UnaryKind::kAbs:
      return Map<1, AbsOf>;
    case UnaryKind::kErf:
      return Map<1, ErfOf>;
    case UnaryKind::kExp:
      return Map<1, ExpOf>;
    case UnaryKind::kGelu:
      return Map<1, GeluOf>;
    case UnaryKind::kGeluTanh:
      return Map<1, GeluTanhOf>;
    case UnaryKind::kHardSigmoid:
      return Map<1, HardSigmoidOf>;
    case UnaryKind::kHardSwish:
      return Map<1, HardSwishOf>;
    case UnaryKind::kLeakyRelu:
      return Map<1, LeakyReluOf>;
    case UnaryKind::kNeg:
      return Map<1, NegOf>;
    case UnaryKind::kRelu:
      return Map<1, ReluOf>;
    case UnaryKind::kSigmoid:
      return Map<1, SigmoidOf>;
    case UnaryKind::kSqrt:
      return Map<1, SqrtOf>;
    case UnaryKind::kSwish:
      return Map<1, SwishOf>;
    case UnaryKind::kTanh:
      return Map<1, TanhOf>;
    default:
      return nullptr;
  }
}

RowFunction FindBinary(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::kAdd:
      return Map<2, AddOf>;
    case BinaryKind::kSub:
      return Map<2, SubOf>;
    case BinaryKind::kMul:
      return Map<2, MulOf>;
    case BinaryKind::kDiv:
      return Map<2, DivOf>;
    case BinaryKind::kMin:
      return Map<2, MinOf>;
    case BinaryKind::kMax:
      return Map<2, MaxOf>;
    case BinaryKind::kPRelu:
      return Map<2, PReluOf>;
    case BinaryKind::kPow:
      return Map<2, PowOf>;
    default:
      return nullptr;
  }
}

OtherRows FindOthers() { return {Map<1, ClipOf>, Where, Map<2, WeightedSumOf>}; }

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindUnary);
HWY_EXPORT(FindBinary);
HWY_EXPORT(FindOthers);

RowFunction UnaryRow(UnaryKind kind) { return TENON_DISPATCH(FindUnary)(kind); }
RowFunction BinaryRow(BinaryKind kind) { return TENON_DISPATCH(FindBinary)(kind); }
OtherRows OtherElementwiseRows() { return TENON_DISPATCH(FindOthers)(); }

}  // namespace tenon::simd
#endif
