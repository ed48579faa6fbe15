// Makes a Graph from values known by name and nodes in any order. Both the ONNX reader and the C
// interface come through here, so both get the same checks. A failed Add changes nothing.
#ifndef TENON_CORE_GRAPH_IR_BUILDER_H_
#define TENON_CORE_GRAPH_IR_BUILDER_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/ir/graph.h"

namespace tenon {

// CheckShape for an input whose dimensions may be free.
absl::Status CheckDeclaredShape(Dims shape);

class GraphBuilder {
 public:
  GraphBuilder() = default;
  // Goes on from a graph that Build gave.
  explicit GraphBuilder(Graph graph);

  // Both fill in the port's `value`.
  absl::Status AddInput(Port port);
  absl::Status AddOutput(Port port);

  // The tensor must be dense.
  absl::Status AddConstant(std::string name, Tensor tensor);
  // Lists a constant that was added before in Graph::overridable. Where the port does not fit the
  // constant, the constant is right.
  void MarkOverridable(Port port);

  // An operand named "" is absent. A node named "" takes its first output's name.
  // `bodies` and `captures` are as in Node; what is unsupported in them is listed here too.
  absl::Status AddNode(std::string name, Operator op, std::span<const std::string> inputs,
                       std::span<const std::string> outputs, std::vector<Graph> bodies = {},
                       size_t captures = 0);

  // The rest record what keeps the graph from running. Each reason is listed once, with the number
  // of nodes or values that share it and the name of the first.
  absl::Status AddUnsupportedNode(std::string name, std::string op_name, std::string_view reason,
                                  std::span<const std::string> inputs,
                                  std::span<const std::string> outputs);
  // Defines a value that cannot be held, such as a constant of strings.
  absl::Status AddUnsupportedValue(const std::string& name, std::string_view reason);
  // `noun` is what `name` names, such as "input".
  void AddUnsupported(std::string_view reason, std::string_view noun, std::string_view name);

  // Absent unless a constant of that name was added.
  View Constant(const std::string& name) const;
  // What was added so far, with the nodes in the order in which they came.
  const Graph& draft() const { return graph_; }

  // Sorts the nodes, keeping an order that already works. Refuses a cycle, a value that nothing
  // defines and a graph without outputs.
  absl::StatusOr<Graph> Build() &&;

 private:
  struct Tally {
    size_t index = 0;  // In Graph::unsupported.
    size_t count = 0;
    std::string first;
  };

  ValueId NewValue(const std::string& name);
  ValueId Mention(const std::string& name);
  ValueId Define(const std::string& name);
  absl::Status CheckNew(const std::string& name) const;
  absl::Status Append(Node node, std::span<const std::string> inputs,
                      std::span<const std::string> outputs);
  absl::Status CheckDefined() const;

  Graph graph_;
  std::unordered_map<std::string, ValueId> ids_;
  std::vector<bool> defined_;  // By ValueId.
  std::unordered_map<std::string, Tally> tallies_;
};

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_BUILDER_H_
