#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kString;
using enum Primitive;

absl::Status Resolve(Problem& problem, Primitive kind, DType dtype) {
  SetParams(problem, BinaryParams{kind});
  return SetBroadcastOutput(problem, dtype);
}

template <Primitive kKind>
absl::Status Infer(Problem& problem) {
  return Resolve(problem, kKind, problem.inputs[0].dtype);
}

template <Primitive kKind>
absl::Status Compare(Problem& problem) {
  return Resolve(problem, kKind, DType::kBool);
}

absl::Status InferBitShift(Problem& problem) {
  return problem.op->String("direction") == "LEFT" ? Infer<kShiftLeft>(problem)
                                                   : Infer<kShiftRight>(problem);
}

absl::Status InferMod(Problem& problem) {
  return problem.op->Flag("fmod") ? Infer<kFmod>(problem) : Infer<kMod>(problem);
}

using Operands = std::initializer_list<OperandSpec>;
constexpr Operands kTwoNumbers = {{"A", kNumbers}, {"B", kNumbers, kLikeFirst}};
constexpr Operands kTwoIntegers = {{"A", kIntegers}, {"B", kIntegers, kLikeFirst}};
constexpr Operands kTwoBools = {{"A", kBools}, {"B", kBools, kLikeFirst}};
constexpr Operands kManyNumbers = {{"data", kNumbers, kVariadic | kLikeFirst}};
constexpr Operands kManyFloats = {{"data", kFloats, kVariadic | kLikeFirst}};
constexpr Operands kC = {{"C"}};

// clang-format off
constexpr OpDef kBinaryOps[] = {
    {"Add", "A + B.", kTwoNumbers, kC, {}, Infer<kAdd>},
    {"And", "Logical and.", kTwoBools, kC, {}, Infer<kAnd>},
    {"BitShift", "X shifted by Y bits.",
     {{"X", kIntegers}, {"Y", kIntegers, kLikeFirst}}, {{"Z"}},
     {{"direction", kString, kRequired, "LEFT,RIGHT"}}, InferBitShift},
    {"BitwiseAnd", "A & B.", kTwoIntegers, kC, {}, Infer<kAnd>},
    {"BitwiseOr", "A | B.", kTwoIntegers, kC, {}, Infer<kOr>},
    {"BitwiseXor", "A ^ B.", kTwoIntegers, kC, {}, Infer<kXor>},
    {"Div", "A / B, which truncates for integers.", kTwoNumbers, kC, {}, Infer<kDiv>},
    {"Equal", "A == B.", {{"A"}, {"B", kPlainDTypes, kLikeFirst}}, kC, {}, Compare<kEqual>},
    {"Greater", "A > B.", kTwoNumbers, kC, {}, Compare<kGreater>},
    {"GreaterOrEqual", "A >= B.", kTwoNumbers, kC, {}, Compare<kGreaterOrEqual>},
    {"Less", "A < B.", kTwoNumbers, kC, {}, Compare<kLess>},
    {"LessOrEqual", "A <= B.", kTwoNumbers, kC, {}, Compare<kLessOrEqual>},
    {"Max", "The largest of the inputs.", kManyNumbers, {{"max"}}, {}, Infer<kMax>},
    {"Mean", "The mean of the inputs.", kManyFloats, {{"mean"}}, {}, Infer<kMean>},
    {"Min", "The smallest of the inputs.", kManyNumbers, {{"min"}}, {}, Infer<kMin>},
    {"Mod", "The remainder of A / B, with the sign of B or, for fmod, of A.", kTwoNumbers, kC,
     {{"fmod", kInt, "0"}}, InferMod},
    {"Mul", "A * B.", kTwoNumbers, kC, {}, Infer<kMul>},
    {"Or", "Logical or.", kTwoBools, kC, {}, Infer<kOr>},
    {"PRelu", "X above 0, else slope * X.",
     {{"X", kWideNumbers}, {"slope", kWideNumbers, kLikeFirst}}, {{"Y"}}, {}, Infer<kPRelu>},
    {"Pow", "X to the power of Y.", {{"X", kFloats | kIndices}, {"Y", kNumbers}}, {{"Z"}}, {},
     Infer<kPow>},
    {"Sub", "A - B.", kTwoNumbers, kC, {}, Infer<kSub>},
    {"Sum", "The sum of the inputs.", kManyFloats, {{"sum"}}, {}, Infer<kAdd>},
    {"Xor", "Logical exclusive or.", kTwoBools, kC, {}, Infer<kXor>},
};
// clang-format on

}  // namespace

std::span<const OpDef> BinaryOps() {
  static constexpr auto kAll = WithTraits(kBinaryOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
