#include "core/kernels/naive/common/program.h"

#include <numeric>

#include "core/kernels/naive/common/codes.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/primitives.h"

namespace tenon::naive {
namespace {

using enum Primitive;

template <typename Wide>
Cell Rounded(Wide value, DType dtype) {
  Cell cell = 0;
  StorerFor<Wide>(dtype)(&cell, 0, value);
  return cell;
}

Cell Converted(const void* data, int64_t offset, DType from, DType to) {
  return WithWideType(
      from, [&]<typename Wide>() { return Rounded(LoaderFor<Wide>(from)(data, offset), to); });
}

double ApplyToReals(Primitive primitive, const std::array<double, kMostOperands>& operands) {
  const auto [x, a, b, c] = operands;
  if (primitive == kNormalize) return (x - a) * b + c;
  if (primitive == kQuantize) return Code(static_cast<float>(x / a), b);
  if (primitive == kDequantize) return (x - b) * a;
  if (primitive != kClip) return ApplyUnary({primitive, a, b}, x);
  const double raised = x < a ? a : x;
  return raised > b ? b : raised;
}

std::optional<Cell> Compute(const ElementwiseProgram& program, const Instruction& instruction,
                            const Cell* cells) {
  const Primitive primitive = instruction.primitive;
  const DType dtype = instruction.dtype();
  if (primitive == kConstant) {
    return kFloats.contains(dtype) ? Rounded<double>(instruction.constant(), dtype)
                                   : Rounded(WholeFactor(instruction.constant()), dtype);
  }
  const auto cell = [&](int i) { return &cells[instruction.operands[i]]; };
  const auto dtype_of = [&](int i) { return program[instruction.operands[i]].dtype(); };
  if (primitive == kCast) return Converted(cell(0), 0, dtype_of(0), dtype);
  if (primitive == kWhere) return *cell(*cell(0) != 0 ? 1 : 2);
  if (primitive >= kAdd && primitive <= kShiftRight) {
    return WithWideType(dtype_of(0), [&]<typename Wide>() -> std::optional<Cell> {
      const ElementLoader<Wide> load = LoaderFor<Wide>(dtype_of(0));
      const auto result = ApplyBinary(primitive, load(cell(0), 0), load(cell(1), 0));
      return result ? std::optional(Rounded(*result, dtype)) : std::nullopt;
    });
  }
  std::array<double, kMostOperands> reals{};
  for (int i = 0; i < OperandCount(primitive); ++i)
    reals[i] = LoaderFor<double>(dtype_of(i))(cell(i), 0);
  return Rounded(ApplyToReals(primitive, reals), dtype);
}

}  // namespace

ProgramEvaluator::ProgramEvaluator(const ElementwiseProgram& program, const ProgramInputs& inputs,
                                   const Dims& shape)
    : program_(program) {
  for (int value = 0; value < program.size(); ++value) {
    if (!program[value].reads_input()) continue;
    const View& input = inputs[program[value].input];
    sources_[value] = {input.data, input.dtype,
                       program.InputLayout(value, inputs).BroadcastTo(shape).strides};
  }
}

std::optional<Cell> ProgramEvaluator::At(const Dims& index, const void* first) const {
  Cell cells[kMostInstructions];
  for (int value = 0; value < program_.size(); ++value) {
    const Instruction instruction = program_[value];
    const Source& source = sources_[value];
    if (!instruction.reads_input()) {
      const std::optional<Cell> cell = Compute(program_, instruction, cells);
      if (!cell) return std::nullopt;
      cells[value] = *cell;
    } else if (first != nullptr && instruction.input == 0) {
      cells[value] = Converted(first, 0, source.dtype, instruction.dtype());
    } else {
      const int64_t offset =
          std::inner_product(index.begin(), index.end(), source.strides.begin(), int64_t{0});
      cells[value] = Converted(source.data, offset, source.dtype, instruction.dtype());
    }
  }
  return cells[program_.size() - 1];
}

}  // namespace tenon::naive
