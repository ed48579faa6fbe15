#include "core/graph/passes/elementwise_group.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <utility>

#include "core/graph/ir/narrow_constants.h"
#include "core/ops/fused/lowering.h"

namespace tenon {
namespace {

// Leaves room for the casts between members, and for a residual and a clamp.
constexpr int kMostMemberInstructions = 96;

// A program does not depend on shapes, so inputs of one element stand for the real ones.
std::optional<ProgramCode> ProgramOf(const Rewriter& rewriter, const Node& node) {
  if (!node.op.valid() || !MayLower(node.op.def()) || node.outputs.size() != 1 ||
      DestinationInput(node.op.def()) || Is(node, "CastLike") ||
      IsDeferredCast(rewriter.graph(), node))
    return std::nullopt;
  // Types follow the arithmetic of shapes only through its own operators.
  if (node.outputs[0] < std::ssize(rewriter.types().types()) &&
      rewriter.types().Elements(node.outputs[0]))
    return std::nullopt;
  std::vector<View> inputs(node.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (node.inputs[i] == kNoValue) continue;
    inputs[i] = {Layout::Dense(DTypeOf(rewriter, node.inputs[i]), {1})};
    if (!inputs[i].present()) return std::nullopt;
  }
  Problem problem;
  return problem.Resolve(node.op, inputs, 1).ok() ? Lower(problem) : std::nullopt;
}

// Naive rounds a long sum only once, where a program rounds after each term.
bool IsLongSum(const Node& node) {
  return (Is(node, "Sum") || Is(node, "Mean")) && node.inputs.size() > 2;
}

bool EndsInRounding(const ElementwiseProgram& program) {
  return program.back().primitive == Primitive::kQuantize ||
         kHalfFloats.contains(program.back().dtype());
}

// An f32 constant that a program can hold by itself.
std::optional<double> Immediate(const Rewriter& rewriter, ValueId value, const Instruction& read) {
  if (read.dtype() != DType::kF32 || rewriter.Constant(value).view().dtype != DType::kF32)
    return std::nullopt;
  return rewriter.Scalar(value, read.primitive == Primitive::kParameter ? kMaxRank : 0);
}

}  // namespace

DType DTypeOf(const Rewriter& rewriter, ValueId value) {
  if (const View constant = rewriter.Constant(value).view(); constant.present())
    return constant.dtype;
  const ValueTypes& types = rewriter.types().types();
  return value < std::ssize(types) && !types[value].sequence ? types[value].dtype
                                                             : DType::kUndefined;
}

ElementwiseGroup::ElementwiseGroup(const Rewriter& rewriter, Node& last) : rewriter_(rewriter) {
  // Latest first, so that all of a node's readers have had their turn before it.
  std::set<Node*, std::greater<>> pending = {&last};
  while (!pending.empty()) {
    Node& node = *pending.extract(pending.begin()).value();
    const std::optional<Reach> reach = &node == &last ? Reach::kSmooth : ReachOf(node.outputs[0]);
    if (!reach || !TryAdd(node, *reach)) {
      sources_.push_back(&node);
      continue;
    }
    for (const ValueId input : node.inputs) {
      if (Node* producer = rewriter.Producer(input)) pending.insert(producer);
    }
  }
}

std::optional<ElementwiseGroup::Reach> ElementwiseGroup::ReachOf(ValueId value) const {
  Reach reach = Reach::kSmooth;
  int64_t readers = 0;
  for (const Member& member : members_) {
    const int64_t reads = std::ranges::count(member.node->inputs, value);
    if (reads == 0) continue;
    readers += reads;
    reach = std::max(reach, member.operands);
    const ElementwiseProgram program(member.code);
    for (int i = 0; i < program.size(); ++i) {
      if (program[i].primitive == Primitive::kParameter &&
          member.node->inputs[program[i].input] == value)
        return std::nullopt;
    }
  }
  return readers == rewriter_.Readers(value) ? std::optional(reach) : std::nullopt;
}

bool ElementwiseGroup::TryAdd(Node& node, Reach reach) {
  std::optional<ProgramCode> code = ProgramOf(rewriter_, node);
  if (!code) return false;
  const ElementwiseProgram program(*code);
  if (instructions_ + program.size() > kMostMemberInstructions) return false;
  // Codes are the cheapest place to end a group, and the nodes before them may then be inexact.
  if (!empty() && program.back().primitive == Primitive::kQuantize) return false;
  if (reach == Reach::kJump && !program.IsExact()) return false;
  if (reach != Reach::kSmooth && IsLongSum(node)) return false;
  for (int i = 0; i < program.size(); ++i) {
    if (!program.Jumps(i)) continue;
    const bool is_final = empty() && i + 1 == program.size() && EndsInRounding(program);
    reach = std::max(reach, is_final ? Reach::kFinalRounding : Reach::kJump);
  }
  instructions_ += program.size();
  members_.push_back({&node, *std::move(code), reach});
  return true;
}

bool ElementwiseGroup::TakesInexact(ValueId value) const {
  return ReachOf(value) == Reach::kSmooth;
}

std::vector<Node*> ElementwiseGroup::nodes() const {
  std::vector<Node*> nodes;
  for (const Member& member : std::views::reverse(members_)) nodes.push_back(member.node);
  return nodes;
}

std::optional<ProgramCode> ElementwiseGroup::Compose(std::vector<ValueId>& inputs,
                                                     ValueId first) const {
  const auto own_inputs = std::ssize(inputs);
  ProgramBuilder builder;
  std::vector<std::pair<ValueId, int>> made;
  for (const Member& member : std::views::reverse(members_)) {
    const auto read = [&](const Instruction& instruction) {
      const ValueId value = member.node->inputs[instruction.input];
      if (value == first) return builder.Input(0, DType::kF32);
      const auto inner = std::ranges::find(made, value, &std::pair<ValueId, int>::first);
      if (inner != made.end()) return inner->second;
      if (const std::optional<double> number = Immediate(rewriter_, value, instruction))
        return builder.Constant(*number, DType::kF32);
      const auto index =
          std::find(inputs.begin() + own_inputs, inputs.end(), value) - inputs.begin();
      if (index == std::ssize(inputs)) inputs.push_back(value);
      return builder.Read(instruction, index);
    };
    const int result = builder.Append(ElementwiseProgram(member.code), read);
    made.emplace_back(member.node->outputs[0], result);
  }
  return std::move(builder).Finish(made.back().second);
}

}  // namespace tenon
