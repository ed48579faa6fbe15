#include "core/ops/tensor/elementwise_program.h"

#include <algorithm>
#include <initializer_list>

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using enum Primitive;

constexpr DTypeSet kReals = {DType::kF32, DType::kF64};
constexpr DTypeSet kShortCodes = {DType::kU8, DType::kI8, DType::kU16, DType::kI16};

bool IsAmong(Primitive primitive, std::initializer_list<Primitive> primitives) {
  return std::ranges::find(primitives, primitive) != primitives.end();
}

// Of a primitive whose operands are all alike. Lowering spells the rest in these.
DTypeSet OperandDTypes(Primitive primitive) {
  if (IsAmong(primitive, {kAdd, kSub, kMul, kDiv, kMod, kFmod, kMin, kMax, kLess, kLessOrEqual}))
    return kReals | kIntegers;
  if (primitive == kEqual) return kReals | kIntegers | kBools;
  if (primitive == kPow) return kReals | DTypeSet{DType::kI64};
  if (IsAmong(primitive, {kAnd, kOr, kXor})) return kIntegers | kBools;
  if (IsAmong(primitive, {kShiftLeft, kShiftRight})) return kIntegers;
  if (IsAmong(primitive, {kNot, kBitwiseNot, kMean, kGreater, kGreaterOrEqual})) return {};
  return kReals;
}

bool RoundsCorrectly(Primitive primitive) {
  return IsPredicate(primitive) ||
         IsAmong(primitive,
                 {kAbs,  kAdd,   kCast,   kCeil,      kClip,      kConstant, kDequantize,
                  kDiv,  kFloor, kFmod,   kInput,     kLeakyRelu, kMax,      kMin,
                  kMod,  kMul,   kNeg,    kParameter, kPRelu,     kQuantize, kReciprocal,
                  kRelu, kRound, kShrink, kSign,      kSqrt,      kSub,      kThresholdedRelu,
                  kWhere});
}

absl::Status CheckParameter(const Layout& parameter, int axis, int rank, const Dims& shape) {
  if (parameter.count() == 1) return absl::OkStatus();
  if (axis == Instruction::kNoAxis)
    return InvalidError("a bound must have one element, got ", parameter.shape);
  TENON_ASSIGN_OR_RETURN(const int own_axis, NormalizeAxis(axis, rank));
  const int64_t length = shape[shape.size() - rank + own_axis];
  if (parameter.rank() == 1 && MayBeEqual(parameter.shape[0], length)) return absl::OkStatus();
  return InvalidError("a parameter along axis ", axis, " must have shape ", Dims{length}, ", got ",
                      parameter.shape);
}

}  // namespace

int OperandCount(Primitive primitive) {
  if (IsAmong(primitive, {kConstant, kInput})) return 0;
  if (primitive == kNormalize) return 4;
  if (IsAmong(primitive,
              {kHardSigmoid, kIsInf, kSelu, kShrink, kClip, kWhere, kQuantize, kDequantize}))
    return 3;
  if (IsAmong(primitive, {kCelu, kElu, kLeakyRelu, kSwish, kThresholdedRelu})) return 2;
  return primitive >= kAdd && primitive <= kShiftRight ? 2 : 1;
}

bool IsPredicate(Primitive primitive) {
  return IsAmong(primitive,
                 {kEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual, kIsInf, kIsNaN});
}

bool ElementwiseProgram::IsWellTyped(const Instruction& instruction) const {
  const Primitive primitive = instruction.primitive;
  const DType result = instruction.dtype();
  if (instruction.reads_input() || primitive == kConstant || primitive == kCast) return true;
  const DType first = (*this)[instruction.operands[0]].dtype();
  const auto others_are = [&](DType dtype) {
    return std::all_of(instruction.operands.begin() + 1,
                       instruction.operands.begin() + OperandCount(primitive),
                       [&](int value) { return (*this)[value].dtype() == dtype; });
  };
  if (primitive == kWhere) return first == DType::kBool && others_are(result);
  if (primitive == kQuantize)
    return first == DType::kF32 && others_are(first) && kShortCodes.contains(result);
  if (primitive == kDequantize)
    return kShortCodes.contains(first) && others_are(result) && result == DType::kF32;
  return OperandDTypes(primitive).contains(first) && others_are(first) &&
         result == (IsPredicate(primitive) ? DType::kBool : first);
}

absl::Status ElementwiseProgram::Check() const {
  if (empty() || code_.size() > kMostInstructions)
    return InvalidError("a program must have 1 to ", kMostInstructions, " instructions");
  for (int value = 0; value < size(); ++value) {
    const Instruction instruction = (*this)[value];
    const auto operands =
        std::span(instruction.operands).first(OperandCount(instruction.primitive));
    if (instruction.primitive > kParameter || !kPlainDTypes.contains(instruction.dtype()) ||
        std::ranges::any_of(operands, [&](int operand) { return operand >= value; }) ||
        !IsWellTyped(instruction)) {
      return InvalidError("instruction ", value, " of the program is malformed");
    }
  }
  if (back().reads_input() || back().primitive == kConstant)
    return InvalidError("a program must compute its result");
  return absl::OkStatus();
}

int ElementwiseProgram::RankOf(int value, const ProgramInputs& inputs) const {
  std::array<int, kMostInstructions> ranks{};
  for (int i = 0; i <= value; ++i) {
    const Instruction instruction = (*this)[i];
    if (instruction.primitive == kInput) ranks[i] = inputs[instruction.input].rank();
    for (int j = 0; j < OperandCount(instruction.primitive); ++j)
      ranks[i] = std::max(ranks[i], ranks[instruction.operands[j]]);
  }
  return ranks[value];
}

absl::StatusOr<Layout> ElementwiseProgram::ResultLayout(const Problem& problem,
                                                        const ProgramInputs& inputs,
                                                        Dims shape) const {
  for (int value = 0; value < size(); ++value) {
    const Instruction read = (*this)[value];
    if (!read.reads_input()) continue;
    if (read.input >= inputs.size() || !inputs[read.input].present())
      return InvalidError("the program reads input ", read.input, ", which is missing");
    if (read.primitive != kInput) continue;
    TENON_ASSIGN_OR_RETURN(shape, Broadcast(problem, shape, inputs[read.input].shape));
  }
  const View* model = nullptr;
  for (int value = 0; value < size(); ++value) {
    const Instruction read = (*this)[value];
    if (!read.reads_input()) continue;
    const View& input = inputs[read.input];
    if (read.primitive == kParameter) {
      TENON_RETURN_IF_ERROR(
          CheckParameter(input, read.axis, RankOf(read.operands[0], inputs), shape));
    } else if (model == nullptr && input.shape == shape && !IsInRowMajorOrder(input)) {
      model = &input;
    }
  }
  return model == nullptr ? Layout::Dense(back().dtype(), shape)
                          : Layout::InOrder(back().dtype(), shape, model->StrideOrder());
}

Layout ElementwiseProgram::InputLayout(int value, const ProgramInputs& inputs) const {
  const Instruction read = (*this)[value];
  const Layout& input = inputs[read.input];
  if (read.primitive == kInput) return input;
  if (input.count() == 1) return {input.dtype};
  const int axes = read.axis < 0 ? -read.axis : RankOf(read.operands[0], inputs) - read.axis;
  Layout lined_up = {input.dtype, Dims::Filled(axes, 1), Dims::Filled(axes, 0)};
  lined_up.shape[0] = input.shape[0];
  lined_up.strides[0] = input.strides[0];
  return lined_up;
}

bool ElementwiseProgram::IsExact() const {
  return std::ranges::all_of(code_, [](int64_t bits) {
    const auto instruction = std::bit_cast<Instruction>(bits);
    return !kFloats.contains(instruction.dtype()) || RoundsCorrectly(instruction.primitive);
  });
}

bool ElementwiseProgram::Jumps(int value) const {
  const Instruction instruction = (*this)[value];
  const Primitive primitive = instruction.primitive;
  if (OperandCount(primitive) == 0 || !kFloats.contains((*this)[instruction.operands[0]].dtype()))
    return false;
  if (primitive == kCast) return !kReals.contains(instruction.dtype());
  return IsPredicate(primitive) || IsAmong(primitive, {kCeil, kFloor, kFmod, kMod, kQuantize,
                                                       kRound, kShrink, kSign, kThresholdedRelu});
}

}  // namespace tenon
