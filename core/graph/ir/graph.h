// A computation as plain data: values, and nodes in an order in which they can run.
#ifndef TENON_CORE_GRAPH_IR_GRAPH_H_
#define TENON_CORE_GRAPH_IR_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ops/schema/operator.h"
#include "core/tensor/tensor.h"

namespace tenon {

// An index into Graph::values.
using ValueId = int32_t;
// An optional input that was left out. Every output has a value, wanted or not.
inline constexpr ValueId kNoValue = -1;

// Of one graph. The largest real models have some tens of thousands.
inline constexpr size_t kMaxNodes = 1'000'000;

struct Value {
  std::string name;
  Tensor constant;  // Dense if present, and never written to.
};

struct Graph;

struct Node {
  // Such as "node 'conv1' (Conv)", to start an error message with.
  std::string Describe() const;
  // The operator as the user knows it: for a fused node, such as "Conv+Relu".
  std::string Label() const;

  std::string name;
  Operator op;                 // Not valid() if the graph lists it as unsupported.
  std::string unsupported_op;  // Its name in that case.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;

  // For a fused node, the original nodes that it means, in order. They make the same outputs, and
  // read only constants, each other's values and this node's inputs.
  std::vector<Node> replaced;
  // Whether `replaced` must run instead when `op` refuses the real inputs, or has no fast
  // algorithm for them. Otherwise they serve only to verify, and their constants may be gone.
  bool falls_back = false;

  // Its subgraphs, in the order of BodyNames. The last `captures` of its inputs, and of each
  // subgraph's, are the values around the node that they read.
  std::vector<Graph> bodies;
  size_t captures = 0;
};

// An input or output as it was declared. Only inputs are held to it.
struct Port {
  static constexpr int64_t kFree = -1;
  // Numbered as in the C interface. A subgraph's inputs take any kind.
  enum class Kind : int32_t { kAny = -1, kTensor = 0, kSequence = 1 };

  std::string name;
  ValueId value = kNoValue;  // An output may be an input, a constant or another output's value.
  DType dtype = DType::kUndefined;
  std::optional<Dims> shape;
  std::vector<std::string> symbols;  // The name of each free dimension; may be shorter.
  Kind kind = Kind::kTensor;         // A sequence's dtype and shape are those of its elements.
  bool optional = false;
  // Of one that holds codes: real = (code - zero_point) * scale. Otherwise 0.
  float scale = 0;
  int32_t zero_point = 0;
};

// A tensor that a model keeps from run to run by itself.
struct Variable {
  Port input;  // Its value as a run starts.
  ValueId next = kNoValue;
  Tensor initial;
};

struct Graph {
  std::vector<Value> values;
  std::vector<Node> nodes;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // Each reason why it cannot run, such as an operator with the nodes that use it.
  std::vector<std::string> unsupported;
  // The entry of `unsupported`, if any, which says that the file's opset is later than the newest
  // that is known. The nodes were read as that newest, so a caller who accepts this may erase it.
  std::string later_opset;
  // Constants that the file also declares as inputs, and that `inputs` does not list. Nothing in a
  // graph as it was read relies on their values, so a caller may still make real inputs of them.
  // Each has a dtype, and its constant fits it.
  std::vector<Port> overridable;
  // Loading turns these into the last inputs and the last outputs.
  std::vector<Variable> variables;
};

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_GRAPH_H_
