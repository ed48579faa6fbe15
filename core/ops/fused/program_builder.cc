#include "core/ops/fused/program_builder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tenon {
namespace {

using enum Primitive;

Instruction Making(Primitive primitive, DType dtype, std::initializer_list<int> operands = {}) {
  Instruction instruction = {primitive, static_cast<uint8_t>(dtype)};
  std::ranges::copy(operands, instruction.operands.begin());
  return instruction;
}

}  // namespace

int ProgramBuilder::Add(const Instruction& instruction) {
  const auto bits = std::bit_cast<int64_t>(instruction);
  const auto value = static_cast<int>(std::ranges::find(code_, bits) - code_.begin());
  if (value < std::ssize(code_)) return value;
  // One place is kept for the copy that Finish may add.
  too_long_ |= value == kMostInstructions - 1;
  if (too_long_) return 0;
  code_.push_back(bits);
  return value;
}

int ProgramBuilder::Read(Instruction read, size_t input) {
  read.input = static_cast<uint8_t>(input);
  const int value = Add(read);
  too_long_ |= input > UINT8_MAX;
  return value;
}

int ProgramBuilder::Input(size_t input, DType dtype) { return Read(Making(kInput, dtype), input); }

int ProgramBuilder::Parameter(size_t input, DType dtype, int data, int64_t axis) {
  Instruction read = Making(kParameter, dtype, {data});
  read.axis = static_cast<int8_t>(std::clamp<int64_t>(axis, INT8_MIN, Instruction::kNoAxis));
  return Read(read, input);
}

int ProgramBuilder::Constant(double number, DType dtype) {
  Instruction constant = Making(kConstant, dtype);
  constant.operands = std::bit_cast<decltype(constant.operands)>(static_cast<float>(number));
  return Add(constant);
}

int ProgramBuilder::Apply(Primitive primitive, std::initializer_list<int> operands,
                          std::optional<DType> stated) {
  const DType usual = IsPredicate(primitive) ? DType::kBool : dtype(std::rbegin(operands)[0]);
  return Add(Making(primitive, stated.value_or(usual), operands));
}

int ProgramBuilder::Cast(int value, DType to) {
  return dtype(value) == to ? value : Apply(kCast, {value}, to);
}

int ProgramBuilder::Append(const ElementwiseProgram& program,
                           absl::FunctionRef<int(const Instruction&)> read) {
  std::array<int, kMostInstructions> values{};
  for (int value = 0; value < program.size(); ++value) {
    Instruction instruction = program[value];
    for (int i = 0; i < OperandCount(instruction.primitive); ++i)
      instruction.operands[i] = static_cast<uint8_t>(values[instruction.operands[i]]);
    if (instruction.reads_input()) {
      values[value] = Cast(read(instruction), instruction.dtype());
    } else if (instruction.primitive == kCast) {
      values[value] = Cast(instruction.operands[0], instruction.dtype());
    } else {
      values[value] = Add(instruction);
    }
  }
  return values[program.size() - 1];
}

std::optional<ProgramCode> ProgramBuilder::Finish(int result) && {
  if (too_long_) return std::nullopt;
  const Instruction made = ElementwiseProgram(code_)[result];
  if (result + 1 != std::ssize(code_) || made.reads_input() || made.primitive == kConstant)
    code_.push_back(std::bit_cast<int64_t>(Making(kCast, made.dtype(), {result})));
  return std::move(code_);
}

}  // namespace tenon
