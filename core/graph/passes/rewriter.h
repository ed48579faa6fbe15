// What the passes share: who makes and how many read each value, kept true through every edit.
//
// Each query and edit takes constant time for each operand, so a pass that visits each node once
// is linear. Nodes stay where they are until Finish, and a constant is freed with its last reader.
#ifndef TENON_CORE_GRAPH_PASSES_REWRITER_H_
#define TENON_CORE_GRAPH_PASSES_REWRITER_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/ir/graph.h"
#include "core/graph/ir/value_types.h"
#include "core/graph/passes/optimize.h"

namespace tenon {

// A node to put in the place of others.
struct Fusion {
  void SetInput(size_t index, ValueId value) {
    inputs.resize(std::max(inputs.size(), index + 1), kNoValue);
    inputs[index] = value;
  }

  std::string_view op_name;
  std::vector<Attribute> attributes;
  std::vector<ValueId> inputs;
  bool falls_back = false;  // As in Node.
  // Nodes before the parts that it also means, but that stay for any other readers.
  std::vector<const Node*> shared;
};

class Rewriter {
 public:
  // Without `evaluate`, nothing can be widened.
  Rewriter(Graph& graph, const OptimizeOptions& options,
           std::optional<Evaluator> evaluate = std::nullopt);

  const Graph& graph() const { return graph_; }
  const AllocatorPtr& allocator() const { return options_.allocator; }
  const OptimizeOptions& options() const { return options_; }

  // Filled in by FoldConstants. A rewrite keeps the meaning of each value, so they stay true.
  TypeInference& types() { return types_; }
  const TypeInference& types() const { return types_; }

  // In order. One that was removed has no valid operator.
  std::span<Node> nodes() { return graph_.nodes; }
  std::span<Port> outputs() { return graph_.outputs; }

  // The queries all accept kNoValue.

  // The node that makes the value, if it is of that operator.
  Node* Producer(ValueId value, std::string_view op_name) const;
  Node* Producer(ValueId value) const {
    return value == kNoValue ? nullptr : facts_[value].producer;
  }
  // A graph output counts as a reader.
  int64_t Readers(ValueId value) const;
  // Absent if the value is no constant.
  Tensor Constant(ValueId value) const;
  // The layout of a constant, or of what a deferred Cast makes of one. Otherwise not present().
  Layout Weights(ValueId value) const;
  // A constant of one element, with up to `max_rank` axes.
  std::optional<double> Scalar(ValueId value, int max_rank) const;

  // Whether only these nodes read what any of them but the last makes.
  bool IsSelfContained(std::span<Node* const> parts) const;

  ValueId AddConstant(std::string name, Tensor tensor);
  // Makes a constant of the value, if it is the result of a deferred Cast.
  absl::Status Widen(ValueId value);
  // Replaces a node by its results.
  void Fold(Node& node, std::span<const Tensor> outputs);
  // Points a reader's operand, in a node or an output port, at another value.
  void Redirect(ValueId& operand, ValueId target);
  void Remove(Node& node);
  // Its originals will never run.
  void DropFallback(Node& node);

  // Puts one node in the place of the last of `parts`, which are self-contained and in an order in
  // which they can run. Says no if it would read a value of theirs, or if it falls back and one of
  // them does not, whose originals' constants may be gone.
  absl::StatusOr<bool> Fuse(std::span<Node* const> parts, Fusion fusion);

  // Closes the gaps that removed nodes left. Values keep their ids, and some are no longer used.
  void Finish() &&;

 private:
  struct Facts {
    Node* producer = nullptr;
    int64_t readers = 0;
    int64_t keepers = 0;  // Replaced nodes that may yet run.
  };

  void Count(const Node& node, int64_t change);
  void CountReplaced(const Node& node, int64_t change);
  void FreeIfUnused(ValueId value);

  Graph& graph_;
  const OptimizeOptions& options_;
  std::optional<Evaluator> evaluate_;
  std::vector<Facts> facts_;
  TypeInference types_;
};

inline bool Is(const Node& node, std::string_view op_name) {
  return node.op.valid() && node.op.name() == op_name;
}

// kNoValue if it is absent.
inline ValueId InputOf(const Node& node, size_t index) {
  return index < node.inputs.size() ? node.inputs[index] : kNoValue;
}

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_REWRITER_H_
