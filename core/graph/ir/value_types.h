// What is known of each value of a graph before it runs: its dtype and, as far as the operators'
// own `infer` can tell, a shape of numbers and symbols. All of it holds in every run that gets as
// far as the value, so a pass may rely on it. What cannot be told is left unknown.
#ifndef TENON_CORE_GRAPH_IR_VALUE_TYPES_H_
#define TENON_CORE_GRAPH_IR_VALUE_TYPES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/graph/ir/graph.h"
#include "core/ops/schema/problem.h"

namespace tenon {

struct ValueType {
  bool known() const { return dtype != DType::kUndefined; }
  ValueType WithoutShape() const { return {dtype, sequence, optional}; }

  // Of a sequence's elements. Unknown for an input that declares none, for the output of a user's
  // operator, and for what takes its dtype from those.
  DType dtype = DType::kUndefined;
  bool sequence = false;
  bool optional = false;
  // Only of a tensor whose dtype is known. See ops/schema/symbols.h.
  std::optional<Dims> shape;
  // The values of a short i64 list or scalar that is made from shapes. Empty if none is known.
  std::vector<int64_t> elements;
};

using ValueTypes = std::vector<ValueType>;

// Types a graph node by node, so that a pass may make constants on the way. The graph must hold no
// composite operator.
class TypeInference {
 public:
  // Each Port::kFree in `inputs` becomes a symbol of its own. Even two of one name may differ, as
  // no run is held to the names.
  TypeInference(const Graph& graph, std::span<const ValueType> inputs);

  // Types the node's outputs, unless it has subgraphs. Gives its problem, which lasts until the
  // next call, or null if it could not be resolved. What an earlier visit found is never lost.
  const Problem* Visit(const Node& node);

  // Whether the node's operator accepts every input that a run can bring.
  bool AlwaysAccepts(const Node& node);

  // Of a constant too.
  std::optional<Dims> Shape(ValueId value) const;
  // For a short i64 list or scalar, with kUnknown for each value that is not known.
  std::optional<std::vector<int64_t>> Elements(ValueId value) const;

  // By ValueId, for the values that the graph had at first.
  ValueTypes& types() { return types_; }
  const ValueTypes& types() const { return types_; }

 private:
  bool Resolve(const Node& node);
  bool MakeOperand(const OperandSpec& spec, ValueId value, View& operand);
  void SetShape(ValueType& type, Dims shape, int64_t unknown);

  const Graph& graph_;
  ValueTypes types_;
  uint32_t symbols_ = 0;
  std::vector<View> operands_;
  Problem problem_;
};

// By ValueId, with the dtypes that come out of subgraphs.
ValueTypes InferTypes(const Graph& graph, std::span<const ValueType> inputs);

// Each of these is in the order of the inputs that it describes. The last two give no shapes.
ValueTypes DeclaredInputTypes(const Graph& graph);
ValueTypes InputTypes(const Node& node, std::span<const ValueType> types);
ValueTypes BodyInputTypes(const Node& node, const Graph& body, std::span<const ValueType> inputs);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_VALUE_TYPES_H_
