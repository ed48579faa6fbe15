#include "core/graph/passes/conversion.h"

#include <span>
#include <utility>

#include "core/ops/catalog.h"

namespace tenon {
namespace {

absl::StatusOr<ValueId> Append(Graph& graph, std::string_view op_name, Node node,
                               std::span<const Attribute> attributes = {}) {
  TENON_ASSIGN_OR_RETURN(node.op, MakeOperator(op_name, attributes));
  const auto output = static_cast<ValueId>(graph.values.size());
  graph.values.push_back({node.name});
  node.outputs = {output};
  graph.nodes.push_back(std::move(node));
  return output;
}

Graph PassThrough(const std::string& name) {
  Graph body;
  body.values.push_back({name});
  body.inputs.push_back({.name = name, .value = 0, .kind = Port::Kind::kAny, .optional = true});
  body.outputs.push_back({.name = name, .value = 0});
  return body;
}

absl::StatusOr<Graph> Converting(ValueType target, const std::string& name) {
  Graph body = PassThrough(name);
  TENON_ASSIGN_OR_RETURN(body.outputs[0].value, AppendConversion(body, 0, target, name));
  body.outputs[0].dtype = target.dtype;
  return body;
}

}  // namespace

absl::StatusOr<ValueId> AppendConversion(Graph& graph, ValueId source, ValueType target,
                                         const std::string& name) {
  Node node{.name = name, .inputs = {source}};
  if (std::exchange(target.optional, false)) {
    TENON_ASSIGN_OR_RETURN(const ValueId present, Append(graph, "OptionalHasElement", node));
    node.inputs = {present, source};
    node.captures = 1;
    TENON_ASSIGN_OR_RETURN(node.bodies.emplace_back(), Converting(target, name));
    node.bodies.push_back(PassThrough(name));
    return Append(graph, "If", std::move(node));
  }
  if (std::exchange(target.sequence, false)) {
    TENON_ASSIGN_OR_RETURN(node.bodies.emplace_back(), Converting(target, name));
    return Append(graph, "SequenceMap", std::move(node));
  }
  const Attribute to{"to", static_cast<int64_t>(target.dtype)};
  return Append(graph, "Cast", std::move(node), {&to, 1});
}

}  // namespace tenon
