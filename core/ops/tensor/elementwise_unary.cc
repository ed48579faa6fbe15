#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kString;
using enum Primitive;

absl::Status Resolve(Problem& problem, const UnaryParams& params) {
  const View& x = problem.inputs[0];
  const bool is_test = params.kind == kIsInf || params.kind == kIsNaN;
  problem.SetOutputLike(0, is_test ? DType::kBool : x.dtype, x.shape, x);
  SetParams(problem, params);
  return absl::OkStatus();
}

template <Primitive kKind>
absl::Status Infer(Problem& problem) {
  return Resolve(problem, {kKind, problem.op->Float("alpha"), problem.op->Float("beta")});
}

absl::Status InferGelu(Problem& problem) {
  return Resolve(problem, {problem.op->String("approximate") == "tanh" ? kGeluTanh : kGelu});
}

absl::Status InferIsInf(Problem& problem) {
  return Resolve(problem, {kIsInf, problem.op->Flag("detect_negative") ? 1.0F : 0.0F,
                           problem.op->Flag("detect_positive") ? 1.0F : 0.0F});
}

absl::Status InferSelu(Problem& problem) {
  return Resolve(problem, {kSelu, problem.op->Float("alpha"), problem.op->Float("gamma")});
}

absl::Status InferShrink(Problem& problem) {
  return Resolve(problem, {kShrink, problem.op->Float("lambd"), problem.op->Float("bias")});
}

using Operands = std::initializer_list<OperandSpec>;
constexpr Operands kReal = {{"X", kFloats}};
constexpr Operands kAnyReal = {{"X", kAllFloats}};
constexpr Operands kSigned = {{"X", kFloats | kSignedIntegers}};
constexpr Operands kNumber = {{"X", kNumbers}};
constexpr Operands kY = {{"Y"}};

// clang-format off
constexpr OpDef kUnaryOps[] = {
    {"Abs", "The absolute value.", kNumber, kY, {}, Infer<kAbs>},
    {"Acos", "The inverse cosine.", kReal, kY, {}, Infer<kAcos>},
    {"Acosh", "The inverse hyperbolic cosine.", kReal, kY, {}, Infer<kAcosh>},
    {"Asin", "The inverse sine.", kReal, kY, {}, Infer<kAsin>},
    {"Asinh", "The inverse hyperbolic sine.", kReal, kY, {}, Infer<kAsinh>},
    {"Atan", "The inverse tangent.", kReal, kY, {}, Infer<kAtan>},
    {"Atanh", "The inverse hyperbolic tangent.", kReal, kY, {}, Infer<kAtanh>},
    {"BitwiseNot", "Flips every bit.", {{"X", kIntegers}}, kY, {}, Infer<kBitwiseNot>},
    {"Ceil", "Rounds up.", kReal, kY, {}, Infer<kCeil>},
    {"Celu", "x above 0, else alpha * (exp(x / alpha) - 1).", kReal, kY,
     {{"alpha", kFloat, "1"}}, Infer<kCelu>},
    {"Cos", "The cosine.", kReal, kY, {}, Infer<kCos>},
    {"Cosh", "The hyperbolic cosine.", kReal, kY, {}, Infer<kCosh>},
    {"Elu", "x above 0, else alpha * (exp(x) - 1).", kReal, kY,
     {{"alpha", kFloat, "1"}}, Infer<kElu>},
    {"Erf", "The error function.", kReal, kY, {}, Infer<kErf>},
    {"Exp", "e to the power of x.", kReal, kY, {}, Infer<kExp>},
    {"Expm1", "exp(x) - 1, accurate near 0.", kReal, kY, {}, Infer<kExpm1>},
    {"Floor", "Rounds down.", kReal, kY, {}, Infer<kFloor>},
    {"Gelu", "x times the normal distribution function of x.", kReal, kY,
     {{"approximate", kString, "none", "none,tanh"}}, InferGelu},
    {"HardSigmoid", "alpha * x + beta, clamped to [0, 1].", kReal, kY,
     {{"alpha", kFloat, "0.2"}, {"beta", kFloat, "0.5"}}, Infer<kHardSigmoid>},
    {"HardSwish", "x * clamp(x / 6 + 0.5, 0, 1).", kReal, kY, {}, Infer<kHardSwish>},
    {"IsInf", "Whether x is infinite.", kAnyReal, kY,
     {{"detect_negative", kInt, "1"}, {"detect_positive", kInt, "1"}}, InferIsInf},
    {"IsNaN", "Whether x is NaN.", kAnyReal, kY, {}, Infer<kIsNaN>},
    {"LeakyRelu", "x above 0, else alpha * x.", kReal, kY,
     {{"alpha", kFloat, "0.01"}}, Infer<kLeakyRelu>},
    {"Log", "The natural logarithm.", kReal, kY, {}, Infer<kLog>},
    {"Log1p", "log(1 + x), accurate near 0.", kReal, kY, {}, Infer<kLog1p>},
    {"Mish", "x * tanh(softplus(x)).", kReal, kY, {}, Infer<kMish>},
    {"Neg", "-x.", kSigned, kY, {}, Infer<kNeg>},
    {"Not", "Logical negation.", {{"X", kBools}}, kY, {}, Infer<kNot>},
    {"Reciprocal", "1 / x.", kReal, kY, {}, Infer<kReciprocal>},
    {"Relu", "x above 0, else 0.", kSigned, kY, {}, Infer<kRelu>},
    {"Round", "Rounds half to even.", kReal, kY, {}, Infer<kRound>},
    {"Selu", "gamma times Elu.", kReal, kY,
     {{"alpha", kFloat, "1.6732632"}, {"gamma", kFloat, "1.050701"}}, InferSelu},
    {"Shrink", "0 within lambd of 0, else x moved towards 0 by bias.", kNumber, kY,
     {{"bias", kFloat, "0"}, {"lambd", kFloat, "0.5"}}, InferShrink},
    {"Sigmoid", "1 / (1 + exp(-x)).", kReal, kY, {}, Infer<kSigmoid>},
    {"Sign", "-1, 0 or 1.", kNumber, kY, {}, Infer<kSign>},
    {"Sin", "The sine.", kReal, kY, {}, Infer<kSin>},
    {"Sinh", "The hyperbolic sine.", kReal, kY, {}, Infer<kSinh>},
    {"Softplus", "log(1 + exp(x)).", kReal, kY, {}, Infer<kSoftplus>},
    {"Softsign", "x / (1 + |x|).", kReal, kY, {}, Infer<kSoftsign>},
    {"Sqrt", "The square root.", kReal, kY, {}, Infer<kSqrt>},
    {"Swish", "x * sigmoid(alpha * x).", kReal, kY, {{"alpha", kFloat, "1"}}, Infer<kSwish>},
    {"Tan", "The tangent.", kReal, kY, {}, Infer<kTan>},
    {"Tanh", "The hyperbolic tangent.", kReal, kY, {}, Infer<kTanh>},
    {"ThresholdedRelu", "x above alpha, else 0.", kReal, kY,
     {{"alpha", kFloat, "1"}}, Infer<kThresholdedRelu>},
};
// clang-format on

}  // namespace

std::span<const OpDef> UnaryOps() {
  static constexpr auto kAll = WithTraits(kUnaryOps, kTakesSymbols | kProvesShapes);
  return kAll;
}

}  // namespace tenon
