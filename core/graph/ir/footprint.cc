#include "core/graph/ir/footprint.h"

#include <string>
#include <variant>
#include <vector>

namespace tenon {
namespace {

constexpr size_t kBlockOverhead = 16;

size_t Held(const std::string& text) { return text.size() + kBlockOverhead; }

template <typename T>
size_t Held(const std::vector<T>& list) {
  return list.capacity() * sizeof(T) + kBlockOverhead;
}

size_t Held(const std::vector<std::string>& list) {
  size_t bytes = Held<std::string>(list);
  for (const std::string& text : list) bytes += Held(text);
  return bytes;
}

template <typename Plain>
size_t Held(const Plain& /*value*/) {
  return 0;
}

}  // namespace

size_t Footprint(const Operator& op) {
  if (!op.valid()) return 0;
  size_t bytes = op.def().attributes.size() * sizeof(AttributeValue);
  for (const Attribute& attribute : op.attributes()) {
    bytes += std::visit([](const auto& value) { return Held(value); }, attribute.value);
  }
  return bytes;
}

size_t Footprint(const Node& node) {
  size_t bytes =
      sizeof(Node) + Held(node.name) + Footprint(node.op) + Held(node.inputs) + Held(node.outputs);
  for (const Node& original : node.replaced) bytes += Footprint(original);
  for (const Graph& body : node.bodies) bytes += Footprint(body);
  return bytes;
}

size_t Footprint(const Graph& graph) {
  size_t bytes = sizeof(Graph);
  for (const Value& value : graph.values) bytes += sizeof(Value) + Held(value.name);
  for (const Node& node : graph.nodes) bytes += Footprint(node);
  for (const std::vector<Port>* ports : {&graph.inputs, &graph.outputs, &graph.overridable}) {
    for (const Port& port : *ports) bytes += sizeof(Port) + Held(port.name) + Held(port.symbols);
  }
  return bytes;
}

}  // namespace tenon
