#include "core/runtime/model_options.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/graph/ir/builder.h"
#include "core/runtime/ports.h"

namespace tenon {
namespace {

absl::Status AddInput(Graph& graph, const std::string& name, std::vector<Tensor>& defaults) {
  if (std::ranges::count(graph.inputs, name, &Port::name) != 0) return absl::OkStatus();
  if (graph.overridable.empty()) return FindInput(graph, name).status();
  const absl::StatusOr<size_t> index = FindPort(graph.overridable, "input with a default", name);
  if (!index.ok()) {
    return NotFoundError(FindInput(graph, name).status().message(), "; and ",
                         index.status().message());
  }
  const Port& port = graph.inputs.emplace_back(graph.overridable[*index]);
  defaults.push_back(std::exchange(graph.values[port.value].constant, {}));
  return absl::OkStatus();
}

absl::Status OverrideShape(Graph& graph, const InputShape& wanted) {
  TENON_ASSIGN_OR_RETURN(const size_t index, FindInput(graph, wanted.name));
  TENON_RETURN_IF_ERROR(
      Within(absl::StrCat("input '", wanted.name, "'"), CheckDeclaredShape(wanted.shape)));
  Port& port = graph.inputs[index];
  if (!port.shape || port.shape->size() != wanted.shape.size()) port.symbols.clear();
  port.shape = wanted.shape;
  return absl::OkStatus();
}

absl::Status AddOutput(Graph& graph, const std::string& name) {
  if (std::ranges::count(graph.outputs, name, &Port::name) != 0) return absl::OkStatus();
  const auto found = std::ranges::find(graph.values, name, &Value::name);
  if (name.empty() || found == graph.values.end())
    return NotFoundError("the model has no value '", name, "' outside its subgraphs");
  graph.outputs.push_back(
      {.name = name, .value = static_cast<ValueId>(found - graph.values.begin())});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Tensor>> ApplyOptions(const ModelOptions& options, Graph& graph) {
  if (options.assume_newest_opset) std::erase(graph.unsupported, graph.later_opset);
  if (!graph.unsupported.empty()) {
    return UnsupportedError("the model needs what Tenon does not support: ",
                            absl::StrJoin(graph.unsupported, "; "));
  }
  std::vector<Tensor> defaults(graph.inputs.size());
  for (const std::string& name : options.overridable_inputs)
    TENON_RETURN_IF_ERROR(AddInput(graph, name, defaults));
  for (const InputShape& shape : options.shapes) TENON_RETURN_IF_ERROR(OverrideShape(graph, shape));
  for (const std::string& name : options.extra_outputs)
    TENON_RETURN_IF_ERROR(AddOutput(graph, name));
  for (Variable& variable : std::exchange(graph.variables, {})) {
    Port& output = graph.outputs.emplace_back(variable.input);
    output.name += " (next)";
    output.value = variable.next;
    graph.inputs.push_back(std::move(variable.input));
    defaults.push_back(std::move(variable.initial));
  }
  return defaults;
}

}  // namespace tenon
