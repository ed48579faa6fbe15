#include "core/kernels/simd/elementwise/engine.h"

#include <algorithm>
#include <array>

#include "core/base/allocator.h"
#include "core/base/arithmetic.h"
#include "core/kernels/simd/elementwise/loops.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

Engine::Value ConstantValue(float number, DType dtype) {
  Engine::Value value = {.layout = {dtype}};
  if (kFloats.contains(dtype)) {
    StorerFor<double>(dtype)(&value.cell, 0, number);
  } else {
    StorerFor<int64_t>(dtype)(&value.cell, 0, ConvertElement<int64_t>(number));
  }
  return value;
}

// Compact, with its axes in the order that they have in the output.
Layout InOrderOf(const Layout& output, const Layout& value) {
  const int skipped = output.rank() - value.rank();
  Dims order;
  for (const int64_t axis : output.StrideOrder()) {
    if (axis >= skipped) order.push_back(axis - skipped);
  }
  return Layout::InOrder(value.dtype, value.shape, order);
}

}  // namespace

int Engine::AddValue(const Value& value) {
  values_.push_back(value);
  return static_cast<int>(values_.size()) - 1;
}

int Engine::AddComputed(Loop loop, DType dtype, std::span<const int> operands) {
  Value value = {{dtype}, loop, {operands.begin(), operands.end()}};
  for (const int operand : operands)
    value.layout.shape = BroadcastShapes(value.layout.shape, values_[operand].layout.shape).value();
  return AddValue(value);
}

int Engine::AddCast(int value, DType to) {
  const DType from = values_[value].layout.dtype;
  if (const Loop loop = FindCast(from, to)) return AddComputed(loop, to, {&value, 1});
  return AddCast(AddCast(value, CastMidway(from, to)), to);
}

void Engine::AddValues(const ElementwiseProgram& program, const ProgramInputs& inputs) {
  std::array<int, kMostInstructions> numbers;
  for (int i = 0; i < program.size(); ++i) {
    const Instruction instruction = program[i];
    const Primitive primitive = instruction.primitive;
    const DType dtype = instruction.dtype();
    const size_t count = OperandCount(primitive);
    std::array<int, kMostOperands> operands{};
    for (size_t j = 0; j < count; ++j) operands[j] = numbers[instruction.operands[j]];
    if (instruction.reads_input()) {
      numbers[i] = AddValue({.layout = program.InputLayout(i, inputs), .input = instruction.input});
      if (inputs[instruction.input].dtype != dtype) numbers[i] = AddCast(numbers[i], dtype);
    } else if (primitive == Primitive::kConstant) {
      numbers[i] = AddValue(ConstantValue(instruction.constant(), dtype));
    } else if (primitive == Primitive::kCast) {
      numbers[i] = AddCast(operands[0], dtype);
    } else {
      numbers[i] = AddComputed(FindLoop(primitive, values_[operands[0]].layout.dtype, dtype), dtype,
                               {operands.data(), count});
    }
  }
}

void Engine::PlanPass(int first, int result) {
  Pass& pass = passes_.emplace_back();
  Routine& routine = pass.routine;
  pass.values = {result};
  // For each buffer, the value that it holds and the last one to read that.
  absl::InlinedVector<std::pair<int, int>, 8> buffers;
  const auto place_of = [&](int number) -> Routine::Place {
    const auto size = static_cast<uint8_t>(SizeOf(values_[number].layout.dtype));
    routine.widest = std::max<int64_t>(routine.widest, size);
    if (!values_[number].stored) {
      const auto held = std::ranges::find(buffers, number, &std::pair<int, int>::first);
      return {static_cast<uint8_t>(held - buffers.begin()), size};
    }
    const auto index = std::ranges::find(pass.values, number) - pass.values.begin();
    if (index == std::ssize(pass.values)) pass.values.push_back(number);
    return {static_cast<uint8_t>(index)};
  };
  for (int number = first; number <= result; ++number) {
    const Value& value = values_[number];
    if (value.stored && number != result) continue;
    if (!value.stored) {
      int last = result;
      while (last > number && std::ranges::count(values_[last].operands, number) == 0) --last;
      auto* free = std::ranges::find_if(buffers, [&](auto held) { return held.second < number; });
      (free == buffers.end() ? buffers.emplace_back() : *free) = {number, last};
    }
    Routine::Step step = {value.loop, static_cast<int>(value.operands.size()), place_of(number)};
    std::ranges::transform(value.operands, step.inputs.begin(), place_of);
    routine.steps.push_back(step);
  }
  routine.buffers = static_cast<int>(buffers.size());
  std::array<const Layout*, Routine::kMostPlaces> layouts;
  std::ranges::transform(pass.values, layouts.begin(), [&](int i) { return &values_[i].layout; });
  pass.walk.Prepare(routine, {layouts.data(), pass.values.size()});
}

ByteCount Engine::Prepare(const ElementwiseProgram& program, const ProgramInputs& inputs,
                          const Layout& output) {
  values_.clear();
  passes_.clear();
  AddValues(program, inputs);
  const int result = static_cast<int>(values_.size()) - 1;
  ByteCount workspace_bytes = 0;
  for (int number = 0; number < result; ++number) {
    Value& value = values_[number];
    value.stored = value.loop == nullptr || value.layout.count() < output.count();
    if (value.loop == nullptr || !value.stored) continue;
    value.layout = InOrderOf(output, value.layout);
    value.offset = workspace_bytes;
    if (value.layout.count() > 1) workspace_bytes += RoundUp(value.layout.bytes(), kAlignment);
    PlanPass(number, number);
  }
  values_[result].layout = output;
  PlanPass(0, result);
  return workspace_bytes;
}

bool Engine::RunPass(const Pass& pass, const Threads& threads) const {
  std::array<const void*, Routine::kMostPlaces> data;
  std::ranges::transform(pass.values, data.begin(), [&](int i) { return values_[i].data; });
  return pass.walk.Run(pass.routine, {data.data(), pass.values.size()}, threads);
}

bool Engine::RunAhead(const ProgramInputs& inputs, std::byte* workspace, const Threads& threads) {
  for (Value& value : std::span(values_).first(values_.size() - 1)) {
    if (value.input != Value::kNoInput) {
      value.data = inputs[value.input].data;
    } else if (value.stored) {
      value.data =
          value.layout.count() == 1 ? static_cast<void*>(&value.cell) : workspace + value.offset;
    }
  }
  return std::all_of(passes_.begin(), passes_.end() - 1,
                     [&](const Pass& pass) { return RunPass(pass, threads); });
}

absl::Status Engine::Run(const ProgramInputs& inputs, void* output, std::byte* workspace,
                         const Threads& threads) {
  values_.back().data = output;
  if (RunAhead(inputs, workspace, threads) && RunPass(last_pass(), threads))
    return absl::OkStatus();
  return InvalidError("integer division by zero");
}

}  // namespace tenon::simd
