#include "core/kernels/simd/recurrent/gate_program.h"

#include <cmath>
#include <utility>

namespace tenon::simd {
namespace {

int Activate(const GateActivation& activation, int x, ProgramBuilder& code) {
  using enum Primitive;
  using Kind = GateActivation::Kind;
  const auto number = [&](float value) { return code.Constant(value, DType::kF32); };
  const auto times = [&](int value, float factor) {
    return code.Apply(kMul, {value, number(factor)});
  };
  const auto [kind, alpha, beta] = activation;
  switch (kind) {
    case Kind::kRelu:
      return code.Apply(kRelu, {x});
    case Kind::kTanh:
      return code.Apply(kTanh, {x});
    case Kind::kSigmoid:
      return code.Apply(kSigmoid, {x});
    case Kind::kAffine:
      return code.Apply(kAdd, {times(x, alpha), number(beta)});
    case Kind::kLeakyRelu:
      return code.Apply(kLeakyRelu, {x, number(alpha)});
    case Kind::kThresholdedRelu:  // Unlike the operator, it keeps alpha itself.
      return code.Apply(kWhere, {code.Apply(kLess, {x, number(alpha)}), number(0), x});
    case Kind::kScaledTanh:
      return times(code.Apply(kTanh, {times(x, beta)}), alpha);
    case Kind::kHardSigmoid:
      return code.Apply(kHardSigmoid, {x, number(alpha), number(beta)});
    case Kind::kElu:
      return code.Apply(kElu, {x, number(alpha)});
    case Kind::kSoftsign:
      return code.Apply(kSoftsign, {x});
    case Kind::kSoftplus:
      break;
  }
  return code.Apply(kSoftplus, {x});
}

}  // namespace

ProgramCode GateProgram(const GateActivation& activation, float clip) {
  ProgramBuilder code;
  int x = code.Input(0, DType::kF32);
  if (std::isfinite(clip))
    x = code.Apply(Primitive::kClip,
                   {x, code.Constant(-clip, DType::kF32), code.Constant(clip, DType::kF32)});
  const int result = Activate(activation, x, code);
  return *std::move(code).Finish(result);
}

}  // namespace tenon::simd
