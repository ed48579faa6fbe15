#include "core/onnx/captures.h"

namespace tenon::onnx {

std::set<std::string> CapturedNames(const GraphMessage& graph) {
  std::set<std::string> names;
  for (const ValueInfoMessage& output : graph.outputs) names.insert(output.name);
  for (const NodeMessage& node : graph.nodes) {
    names.insert(node.inputs.begin(), node.inputs.end());
    for (const AttributeMessage& attribute : node.attributes) {
      for (const GraphMessage& inner : attribute.graphs) names.merge(CapturedNames(inner));
    }
  }
  names.erase("");
  for (const ValueInfoMessage& input : graph.inputs) names.erase(input.name);
  for (const TensorMessage& tensor : graph.initializers) names.erase(tensor.name);
  for (const SparseTensorMessage& tensor : graph.sparse_initializers)
    names.erase(tensor.values.name);
  for (const NodeMessage& node : graph.nodes) {
    for (const std::string& output : node.outputs) names.erase(output);
  }
  return names;
}

}  // namespace tenon::onnx
