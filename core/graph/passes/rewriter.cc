#include "core/graph/passes/rewriter.h"

#include <algorithm>
#include <utility>

#include "core/base/interrupt.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/ops/catalog.h"

namespace tenon {

Rewriter::Rewriter(Graph& graph, const OptimizeOptions& options, std::optional<Evaluator> evaluate)
    : graph_(graph),
      options_(options),
      evaluate_(evaluate),
      facts_(graph.values.size()),
      types_(graph, options.is_subgraph ? ValueTypes() : DeclaredInputTypes(graph)) {
  for (const Port& port : graph_.outputs) ++facts_[port.value].readers;
  for (Node& node : graph_.nodes) {
    Count(node, 1);
    CountReplaced(node, 1);
    for (const ValueId output : node.outputs) facts_[output].producer = &node;
  }
  for (ValueId value = 0; value < std::ssize(facts_); ++value) FreeIfUnused(value);
}

void Rewriter::FreeIfUnused(ValueId value) {
  if (facts_[value].readers == 0 && facts_[value].keepers == 0) graph_.values[value].constant = {};
}

void Rewriter::Count(const Node& node, int64_t change) {
  for (const ValueId input : node.inputs) {
    if (input == kNoValue) continue;
    facts_[input].readers += change;
    FreeIfUnused(input);
  }
}

void Rewriter::CountReplaced(const Node& node, int64_t change) {
  if (!node.falls_back && !options_.keep_originals) return;
  for (const Node& original : node.replaced) {
    for (const ValueId input : original.inputs) {
      if (input == kNoValue) continue;
      facts_[input].keepers += change;
      FreeIfUnused(input);
    }
  }
}

Node* Rewriter::Producer(ValueId value, std::string_view op_name) const {
  Node* producer = Producer(value);
  return producer != nullptr && Is(*producer, op_name) ? producer : nullptr;
}

int64_t Rewriter::Readers(ValueId value) const {
  return value == kNoValue ? 0 : facts_[value].readers;
}

Tensor Rewriter::Constant(ValueId value) const {
  return value == kNoValue ? Tensor() : graph_.values[value].constant;
}

Layout Rewriter::Weights(ValueId value) const {
  const Node* cast = Producer(value);
  if (cast == nullptr || !IsDeferredCast(graph_, *cast)) return Constant(value).view();
  return Layout::Dense(DType::kF32, Constant(cast->inputs[0]).view().shape);
}

std::optional<double> Rewriter::Scalar(ValueId value, int max_rank) const {
  const View view = Constant(value).view();
  if (!view.present() || view.count() != 1 || view.rank() > max_rank) return std::nullopt;
  return ToDoubles(view).front();
}

bool Rewriter::IsSelfContained(std::span<Node* const> parts) const {
  for (const Node* part : parts.first(parts.size() - 1)) {
    for (const ValueId output : part->outputs) {
      int64_t inside = 0;
      for (const Node* reader : parts) inside += std::ranges::count(reader->inputs, output);
      if (inside != Readers(output)) return false;
    }
  }
  return true;
}

ValueId Rewriter::AddConstant(std::string name, Tensor tensor) {
  graph_.values.push_back({std::move(name), std::move(tensor)});
  facts_.emplace_back();
  return static_cast<ValueId>(facts_.size() - 1);
}

absl::Status Rewriter::Widen(ValueId value) {
  Node* cast = Producer(value);
  if (cast == nullptr || !IsDeferredCast(graph_, *cast)) return absl::OkStatus();
  if (!evaluate_) return InternalError("there is nothing to widen a constant with");
  const Tensor narrow = Constant(cast->inputs[0]);
  TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> wide, (*evaluate_)(cast->op, {&narrow, 1}, 1));
  Fold(*cast, wide);
  return absl::OkStatus();
}

void Rewriter::Fold(Node& node, std::span<const Tensor> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    graph_.values[node.outputs[i]].constant = outputs[i];
    FreeIfUnused(node.outputs[i]);
  }
  Remove(node);
}

void Rewriter::Redirect(ValueId& operand, ValueId target) {
  ++facts_[target].readers;
  --facts_[operand].readers;
  FreeIfUnused(std::exchange(operand, target));
}

void Rewriter::Remove(Node& node) {
  Count(node, -1);
  CountReplaced(node, -1);
  for (const ValueId output : node.outputs) facts_[output].producer = nullptr;
  node = Node();
}

void Rewriter::DropFallback(Node& node) {
  if (!options_.keep_originals) CountReplaced(node, -1);
  node.falls_back = false;
}

absl::StatusOr<bool> Rewriter::Fuse(std::span<Node* const> parts, Fusion fusion) {
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  const auto is_for_good = [](const Node* part) {
    return !part->replaced.empty() && !part->falls_back;
  };
  const auto is_inner = [&](ValueId value) {
    return std::ranges::count(parts, Producer(value)) != 0;
  };
  if (std::ranges::any_of(fusion.inputs, is_inner) ||
      (fusion.falls_back && std::ranges::any_of(parts, is_for_good)))
    return false;
  const OpDef* def = FindOpDef(fusion.op_name);
  if (def == nullptr)
    return InternalError("there is no operator ", fusion.op_name, " to fuse into");
  Node fused{.name = parts.front()->name,
             .inputs = std::move(fusion.inputs),
             .outputs = parts.back()->outputs,
             .falls_back = fusion.falls_back};
  TENON_ASSIGN_OR_RETURN(fused.op, Operator::Create(*def, fusion.attributes));
  while (fused.inputs.back() == kNoValue) fused.inputs.pop_back();

  // The new claims come before the old ones go, or a constant would be freed in between.
  Count(fused, 1);
  const auto copy_originals = [&](const Node& part) {
    const Node holder{.replaced = part.replaced.empty() ? std::vector{part} : part.replaced,
                      .falls_back = fused.falls_back};
    CountReplaced(holder, 1);
    fused.replaced.insert(fused.replaced.end(), holder.replaced.begin(), holder.replaced.end());
  };
  for (const Node* node : fusion.shared) copy_originals(*node);
  for (Node* part : parts) {
    if (fused.replaced.empty() && !part->replaced.empty() && part->falls_back == fused.falls_back) {
      // Taken over with their claims, so that a growing fusion does not copy them at each step.
      fused.replaced = std::exchange(part->replaced, {});
    } else {
      copy_originals(*part);
    }
  }
  for (Node* part : parts) Remove(*part);
  *parts.back() = std::move(fused);
  for (const ValueId output : parts.back()->outputs) facts_[output].producer = parts.back();
  return true;
}

void Rewriter::Finish() && {
  std::erase_if(graph_.nodes, [](const Node& node) { return !node.op.valid(); });
}

}  // namespace tenon
