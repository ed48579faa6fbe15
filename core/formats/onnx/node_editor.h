// One node on its way from an older opset to today's, with the nodes and constants that it gains.
//
// Nothing is known here of its inputs' shapes or dtypes, so what an upgrade needs of those it
// builds from operators, and constant folding removes them where it can.
#ifndef TENON_CORE_FORMATS_ONNX_NODE_EDITOR_H_
#define TENON_CORE_FORMATS_ONNX_NODE_EDITOR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/formats/onnx/graph_facts.h"
#include "core/graph/ir/graph.h"

namespace tenon::onnx {

struct DraftNode {
  std::string name;
  std::string op_type;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Attribute> attributes;
};

// After a failure the calls go on giving harmless results, and status() has the first error.
class NodeEditor {
 public:
  NodeEditor(DraftNode node, GraphFacts& facts) : node_(std::move(node)), facts_(facts) {}

  DraftNode& node() { return node_; }
  const GraphFacts& facts() const { return facts_; }
  // Empty if it is absent.
  std::string Input(size_t index) const;
  void SetInput(size_t index, std::string name);
  // Makes it another operator, with the same outputs and the attributes that are left.
  void Become(std::string op_type, std::vector<std::string> inputs);

  // Removes an attribute and gives its value.
  template <typename T>
  std::optional<T> Take(std::string_view name) {
    AttributeValue value = TakeValue(name, AttributeValue(T{}).index());
    if (T* held = std::get_if<T>(&value)) return std::move(*held);
    return std::nullopt;
  }
  // Sets an attribute unless it is given.
  void Default(std::string name, AttributeValue value);
  // Turns an attribute of ints, if it is given, into an input.
  void MoveToInput(std::string_view attribute, size_t index);

  // Each gives the name of a new value.
  std::string Ints(std::span<const int64_t> values);
  std::string Floats(std::span<const float> values);
  std::string Bool(bool value);
  std::string Float(float value);
  std::string Cast(const std::string& value, DType dtype);
  // Both give a float in the dtype of `model`.
  std::string Like(const std::string& value, const std::string& model);
  std::string FloatLike(float value, const std::string& model) { return Like(Float(value), model); }
  std::string Emit(std::string op_type, std::vector<std::string> inputs,
                   std::vector<Attribute> attributes = {});

  // For a node whose outputs have names already, or come from NewName.
  void EmitInto(std::vector<std::string> outputs, std::string op_type,
                std::vector<std::string> inputs, std::vector<Attribute> attributes = {});
  std::string NewName(std::string_view role);

  // Passes an output, if it is wanted, through one more operator, as the first of its inputs.
  void Follow(size_t output, std::string op_type, std::vector<std::string> other_inputs,
              std::vector<Attribute> attributes = {});
  void FollowInShapeOf(size_t output, const std::string& model);

  void Fail(const absl::Status& status) { status_.Update(status); }
  const absl::Status& status() const { return status_; }
  const std::vector<DraftNode>& added_nodes() const { return added_nodes_; }
  const std::vector<Value>& added_constants() const { return added_constants_; }

 private:
  AttributeValue TakeValue(std::string_view name, size_t type_index);
  bool IsWanted(size_t output) const;
  std::string AddConstant(absl::StatusOr<Tensor> tensor);

  DraftNode node_;
  GraphFacts& facts_;
  std::vector<DraftNode> added_nodes_;
  std::vector<Value> added_constants_;
  absl::Status status_;
};

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_NODE_EDITOR_H_
