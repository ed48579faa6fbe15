#include "core/formats/tflite/subgraph.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace tenon::tflite {
namespace {

constexpr int kDeepestNesting = 64;

// No custom operator is taken for a built-in one, whose names alone are all in upper case.
const Recipe* FindRecipe(const OperatorEntry& entry) {
  if (entry.is_custom && std::ranges::none_of(entry.name, absl::ascii_islower)) return nullptr;
  for (const auto family : {ElementwiseRecipes, ProductRecipes, MovementRecipes, ImageRecipes,
                            ReductionRecipes, IndexingRecipes, RecurrentRecipes, ControlRecipes,
                            SignalRecipes, DetectionRecipes, MediaPipeRecipes}) {
    for (const Recipe& recipe : family()) {
      if (recipe.name == entry.name) return &recipe;
    }
  }
  return nullptr;
}

void Write(const Emitter& emitter, Scope& scope, const OperatorEntry& entry, const Recipe& recipe) {
  bool is_complex = false;
  for (const std::vector<int32_t>* indices : {&entry.inputs, &entry.outputs}) {
    for (const int32_t index : *indices) {
      if (index == kNoTensor) continue;
      const TensorEntry& tensor = scope.subgraph.tensors[index];
      if (!tensor.unsupported.empty() && !tensor.is_handle)
        throw Stopped(UnsupportedError(tensor.unsupported));
      is_complex |= tensor.is_complex;
    }
  }
  if (is_complex && recipe.complex == Recipe::kRefused) Unsupported("dtype complex64");
  for (int part = 0; part < (is_complex && recipe.complex == Recipe::kByParts ? 2 : 1); ++part) {
    Translation op(emitter, scope, entry, recipe, /*imaginary=*/part == 1);
    recipe.write(op);
  }
}

// Its results stand undefined in the graph, so that what follows can be judged too.
void AddUnsupported(Emitter& emitter, Scope& scope, const OperatorEntry& entry,
                    std::string reason) {
  Node node = {.unsupported_op = std::string(entry.name)};
  for (const int32_t index : entry.outputs) {
    const TensorEntry& tensor = scope.subgraph.tensors[index];
    node.outputs.push_back(emitter.NewValue());
    scope.tensors[index] = Operand(tensor, node.outputs.back());
    if (tensor.is_complex) scope.imaginary[index] = scope.tensors[index];
  }
  emitter.Append(std::move(node));
  emitter.reading().source.budget().Spend(reason.size() + emitter.name().size());
  emitter.reading().unsupported.push_back({std::move(reason), "node", emitter.name()});
}

void TranslateOperator(const Emitter& around, Scope& scope, const OperatorEntry& entry) {
  Reading& reading = around.reading();
  reading.source.CountMessages(1 + (entry.inputs.size() + entry.outputs.size()) / 2);
  std::string name = entry.outputs.empty() ? "" : scope.subgraph.tensors[entry.outputs[0]].name;
  if (name.empty()) name = absl::StrCat(entry.name, "_", &entry - scope.subgraph.operators.data());
  Emitter emitter(reading, around.graph(), std::move(name));
  const Recipe* recipe = FindRecipe(entry);
  if (recipe == nullptr) {
    AddUnsupported(emitter, scope, entry,
                   absl::StrCat(entry.is_custom ? "custom " : "", "operator '", entry.name,
                                "' is not supported"));
    return;
  }
  const int depth = reading.depth;
  try {
    Write(emitter, scope, entry, *recipe);
  } catch (const Stopped& stopped) {
    if (!absl::IsUnimplemented(stopped.status)) {
      throw Stopped(
          Within(absl::StrCat("node '", emitter.name(), "' (", entry.name, ")"), stopped.status));
    }
    reading.depth = depth;
    AddUnsupported(emitter, scope, entry, absl::StrCat(entry.name, ": ", stopped.status.message()));
  }
}

}  // namespace

const SubgraphEntry& SubgraphAt(const Reading& reading, int64_t index) {
  const std::vector<SubgraphEntry>& all = reading.model.subgraphs;
  if (index < 0 || index >= std::ssize(all))
    Invalid(absl::StrCat("it refers to subgraph ", index, " of ", all.size()));
  return all[index];
}

Scope Translate(const Emitter& emitter, const SubgraphEntry& subgraph,
                std::span<const Operand> arguments, Variables& variables) {
  Reading& reading = emitter.reading();
  if (++reading.depth > kDeepestNesting)
    throw PastLimit(absl::StrCat("nests subgraphs deeper than the limit of ", kDeepestNesting));
  if (arguments.size() != subgraph.inputs.size()) {
    Invalid(absl::StrCat("its subgraph takes ", subgraph.inputs.size(), " inputs, but is given ",
                         arguments.size()));
  }
  reading.source.CountMessages(subgraph.tensors.size() + variables.size());
  Scope scope = {subgraph, variables};
  for (const TensorEntry& tensor : subgraph.tensors) {
    const bool is_constant =
        !tensor.data.empty() || tensor.shape.contains(0) || tensor.sparsity.present();
    scope.tensors.push_back(is_constant ? Operand(tensor) : Operand());
  }
  for (size_t i = 0; i < arguments.size(); ++i)
    scope.tensors[subgraph.inputs[i]] = arguments[i].As(subgraph.tensors[subgraph.inputs[i]]);
  for (const OperatorEntry& entry : subgraph.operators) TranslateOperator(emitter, scope, entry);
  --reading.depth;
  return scope;
}

std::vector<Operand> ResultsOf(const Scope& scope) {
  std::vector<Operand> results;
  for (const int32_t index : scope.subgraph.outputs) {
    if (!scope.tensors[index].defined())
      Invalid(absl::StrCat("output '", scope.subgraph.tensors[index].name, "' has no value"));
    results.push_back(scope.tensors[index]);
  }
  return results;
}

ValueId Body::AddInput() {
  const ValueId value = NewValue();
  graph_.inputs.push_back({.name = graph_.values[value].name,
                           .value = value,
                           .kind = Port::Kind::kAny,
                           .optional = true});
  return value;
}

ValueId Body::Capture(ValueId outer) {
  captured_.push_back(outer);
  return AddInput();
}

Operand Body::Capture(Emitter& outer, Operand& operand) {
  if (operand.is_constant() || operand.entry().is_handle) return operand.Detached();
  return {operand.entry(), Capture(operand.Stored(outer))};
}

void Body::AddOutput(ValueId value) {
  graph_.outputs.push_back(
      {.name = absl::StrCat(name(), "/output ", graph_.outputs.size()), .value = value});
}

std::vector<ValueId> Body::EmitWith(Emitter& outer, ListOf<Body*> bodies, size_t outputs,
                                    std::string_view op, std::vector<ValueId> inputs,
                                    ListOf<Setting> settings) {
  const std::vector<ValueId>& captured = bodies[0]->captured_;
  inputs.insert(inputs.end(), captured.begin(), captured.end());
  std::vector<ValueId> results = outer.EmitMany(outputs, op, inputs, settings);
  Node& node = outer.graph().nodes.back();
  node.captures = captured.size();
  for (Body* body : bodies) node.bodies.push_back(std::move(body->graph_));
  return results;
}

}  // namespace tenon::tflite
