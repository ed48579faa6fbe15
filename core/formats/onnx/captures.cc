#include "core/formats/onnx/captures.h"

namespace tenon::onnx {

std::set<std::string> NamesRead(const GraphMessage& graph, Budget& budget) {
  std::set<std::string> names;
  for (const ValueInfoMessage& output : graph.outputs) names.insert(output.name);
  for (const NodeMessage& node : graph.nodes) {
    for (const std::string& input : node.inputs) {
      budget.Poll();
      names.insert(input);
    }
    for (const AttributeMessage& attribute : node.attributes) {
      for (const GraphMessage& inner : attribute.graphs) names.merge(CapturedNames(inner, budget));
    }
  }
  names.erase("");
  return names;
}

std::set<std::string> CapturedNames(const GraphMessage& graph, Budget& budget) {
  std::set<std::string> names = NamesRead(graph, budget);
  const auto define = [&](const std::string& name) {
    budget.Poll();
    names.erase(name);
  };
  for (const ValueInfoMessage& input : graph.inputs) define(input.name);
  for (const TensorMessage& tensor : graph.initializers) define(tensor.name);
  for (const SparseTensorMessage& tensor : graph.sparse_initializers) define(tensor.values.name);
  for (const NodeMessage& node : graph.nodes) {
    for (const std::string& output : node.outputs) define(output);
  }
  return names;
}

}  // namespace tenon::onnx
