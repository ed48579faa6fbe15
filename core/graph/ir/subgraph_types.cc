// The types that enter and leave subgraphs. Shapes do not cross, as they may change with each trip.
#include <algorithm>
#include <utility>

#include "core/base/interrupt.h"
#include "core/graph/ir/value_types.h"

namespace tenon {
namespace {

using enum DType;

// What a value may be that is one or the other.
ValueType Either(const ValueType& a, const ValueType& b) {
  return {a.known() ? a.dtype : b.dtype, a.sequence || b.sequence, a.optional || b.optional};
}

void InferBodyOutputs(const Node& node, std::span<const ValueType> inputs, ValueTypes& types) {
  const bool is_loop = node.op.name() == "Loop";
  for (const Graph& body : node.bodies) {
    const ValueTypes inner = InferTypes(body, BodyInputTypes(node, body, inputs));
    // A Loop's body gives its condition first.
    const size_t skipped = is_loop ? 1 : 0;
    for (size_t i = 0; i < node.outputs.size() && skipped + i < body.outputs.size(); ++i) {
      ValueType& type = types[node.outputs[i]];
      type = Either(type, inner[body.outputs[skipped + i].value]);
      type.sequence |= node.op.name() == "SequenceMap";
      // After no trips, a carried value is what went in.
      if (is_loop && 2 + i + node.captures < inputs.size()) type = Either(type, inputs[2 + i]);
    }
  }
}

}  // namespace

ValueTypes InferTypes(const Graph& graph, std::span<const ValueType> inputs) {
  TypeInference inference(graph, inputs);
  ValueTypes& types = inference.types();
  for (const Node& node : graph.nodes) {
    if (Interrupted()) break;
    inference.Visit(node);
    if (!node.bodies.empty()) InferBodyOutputs(node, InputTypes(node, types), types);
  }
  return std::move(types);
}

ValueTypes BodyInputTypes(const Node& node, const Graph& body, std::span<const ValueType> inputs) {
  const size_t stated = inputs.size() - node.captures;
  ValueTypes types(body.inputs.size() - node.captures);
  for (size_t i = 0; i < std::min(stated, types.size()); ++i) {
    types[i] = inputs[i];
    if (node.op.name() == "SequenceMap") types[i].sequence = false;
    // The trip's number and the condition, whether or not the node states them.
    if (node.op.name() == "Loop" && i < 2) types[i] = {i == 0 ? kI64 : kBool};
  }
  types.insert(types.end(), inputs.begin() + static_cast<ptrdiff_t>(stated), inputs.end());
  return types;
}

}  // namespace tenon
