#include "tests/core/check/cases/programs.h"

#include <span>
#include <utility>

namespace tenon::test {
namespace {

using enum Primitive;

template <typename List>
auto AnyOf(const List& list, Random& random) {
  return std::begin(list)[random.Int(0, std::ssize(list) - 1)];
}

std::vector<int64_t> Finished(ProgramBuilder builder, int result) {
  const ProgramCode code = std::move(builder).Finish(result).value();
  return {code.begin(), code.end()};
}

int Curve(ProgramBuilder& builder, int x, Primitive curve) {
  if (OperandCount(curve) == 1) return builder.Apply(curve, {x});
  const int alpha = builder.Constant(curve == kSwish ? 1 : 0.25, DType::kF32);
  if (OperandCount(curve) == 2) return builder.Apply(curve, {x, alpha});
  return builder.Apply(curve, {x, alpha, builder.Constant(0.5, DType::kF32)});
}

int ExactStep(ProgramBuilder& builder, int x, int y, Random& random) {
  constexpr Primitive kOfNumbers[] = {kAdd, kSub, kMul, kMin, kMax};
  constexpr Primitive kOfIntegers[] = {kAnd, kOr, kXor, kShiftLeft, kShiftRight};
  constexpr Primitive kOfReals[] = {kAbs, kCeil, kFloor, kNeg, kRelu, kRound, kSign, kSqrt};
  constexpr Primitive kComparisons[] = {kEqual, kLess, kLessOrEqual};
  const DTypeSet computing = kIntegers | DTypeSet{DType::kF32, DType::kF64};
  const DType dtype = random.OneIn(2) ? DType::kF32 : AnyOf(computing.members(), random);
  x = builder.Cast(x, dtype);
  y = builder.Cast(y, dtype);
  if (random.OneIn(4)) {
    const int condition = builder.Apply(AnyOf(kComparisons, random), {x, y});
    return builder.Apply(kWhere, {condition, builder.Constant(3, dtype), y});
  }
  const int joined = builder.Apply(AnyOf(kOfNumbers, random), {x, y});
  if (random.OneIn(2)) return joined;
  return kFloats.contains(dtype) ? builder.Apply(AnyOf(kOfReals, random), {joined})
                                 : builder.Apply(AnyOf(kOfIntegers, random), {joined, y});
}

}  // namespace

std::vector<int64_t> SmoothProgram(ProgramBuilder builder, const std::vector<int>& values,
                                   Random& random) {
  constexpr Primitive kJoins[] = {kAdd, kSub, kMul, kMax, kPRelu};
  int result = Curve(builder, values[0], AnyCurve(random));
  for (const int value : std::span(values).subspan(1)) {
    const int other = random.OneIn(3) ? Curve(builder, value, AnyCurve(random)) : value;
    result = builder.Apply(AnyOf(kJoins, random), {result, other});
  }
  if (random.OneIn(2)) result = builder.Apply(kAdd, {result, values[0]});
  return Finished(std::move(builder), result);
}

std::vector<int64_t> ExactProgram(ProgramBuilder builder, const std::vector<int>& values,
                                  Random& random) {
  std::vector<int> made = values;
  int result = values[0];
  for (const int value : values) made.push_back(result = ExactStep(builder, result, value, random));
  // Going back to earlier values keeps several buffers alive.
  for (int64_t steps = random.Int(0, 5); steps > 0; --steps)
    made.push_back(result = ExactStep(builder, result, AnyOf(made, random), random));
  if (random.OneIn(3)) result = builder.Cast(result, AnyOf(kPlainDTypes.members(), random));
  return Finished(std::move(builder), result);
}

Primitive AnyCurve(Random& random) {
  constexpr Primitive kCurves[] = {kErf,  kGelu, kGeluTanh, kHardSigmoid, kHardSwish, kLeakyRelu,
                                   kMish, kRelu, kSigmoid,  kSoftplus,    kSwish,     kTanh};
  return AnyOf(kCurves, random);
}

std::vector<int64_t> ActivationProgram(Primitive curve) {
  ProgramBuilder builder;
  const int result = Curve(builder, builder.Input(0, DType::kF32), curve);
  return Finished(std::move(builder), result);
}

}  // namespace tenon::test
