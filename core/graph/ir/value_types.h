// The dtype of each value of a graph, worked out before any shape is known.
#ifndef TENON_CORE_GRAPH_IR_VALUE_TYPES_H_
#define TENON_CORE_GRAPH_IR_VALUE_TYPES_H_

#include <cstddef>
#include <span>
#include <vector>

#include "core/graph/ir/graph.h"

namespace tenon {

struct ValueType {
  bool known() const { return dtype != DType::kUndefined; }

  // Of a sequence's elements. Unknown for an input that declares none, for the output of a user's
  // operator, and for what takes its dtype from those.
  DType dtype = DType::kUndefined;
  bool sequence = false;
  bool optional = false;
};

using ValueTypes = std::vector<ValueType>;

// What the operator's `infer` gives that output if it accepts the inputs. Not for a composite
// operator, or for one with subgraphs.
ValueType OutputType(const Operator& op, std::span<const ValueType> inputs, size_t output);

// By ValueId, for a graph without composite operators.
ValueTypes InferTypes(const Graph& graph, std::span<const ValueType> inputs);

// Each of these is in the order of the inputs that it describes.
ValueTypes DeclaredInputTypes(const Graph& graph);
ValueTypes InputTypes(const Node& node, std::span<const ValueType> types);
ValueTypes BodyInputTypes(const Node& node, const Graph& body, std::span<const ValueType> inputs);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_VALUE_TYPES_H_
