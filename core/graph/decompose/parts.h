// What the recipes of decompose.cc write with. No shape or dtype is known, so each recipe must suit
// them all. After a failure the calls go on harmlessly, and status() has the first error.
#ifndef TENON_CORE_GRAPH_DECOMPOSE_PARTS_H_
#define TENON_CORE_GRAPH_DECOMPOSE_PARTS_H_

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/ir/graph.h"

namespace tenon {

// Appends the parts of one node to a graph.
class Parts {
 public:
  Parts(const Node& node, Graph& graph, const AllocatorPtr& allocator)
      : node_(node), graph_(graph), allocator_(allocator) {}

  const Node& node() const { return node_; }
  const Operator& op() const { return node_.op; }
  // kNoValue if it is absent.
  ValueId input(size_t index) const;
  // Whether the node has that output, under a name that others can read it by.
  bool Wants(size_t output) const;
  // The node's own, but for one.
  std::vector<Attribute> AttributesWithout(std::string_view name) const;

  ValueId Emit(std::string_view name, std::vector<ValueId> inputs,
               const std::vector<Attribute>& attributes = {});
  std::vector<ValueId> EmitMany(size_t outputs, std::string_view name, std::vector<ValueId> inputs,
                                const std::vector<Attribute>& attributes = {});
  // Copies in one of the node's subgraphs, which has one input and one output of its own.
  ValueId Inline(size_t body, ValueId argument);
  // Ignores an optional output that is not wanted.
  void SetOutput(size_t index, ValueId value);

  ValueId Ints(std::span<const int64_t> values);
  ValueId Int(int64_t value) { return Ints({&value, 1}); }
  ValueId Real(double value, DType dtype = DType::kF64);
  ValueId RealLike(double value, ValueId model) { return Emit("CastLike", {Real(value), model}); }
  ValueId Cast(ValueId value, DType dtype) {
    return Emit("Cast", {value}, {{"to", static_cast<int64_t>(dtype)}});
  }
  ValueId Concat(std::vector<ValueId> values, int64_t axis) {
    return Emit("Concat", std::move(values), {{"axis", axis}});
  }

  void Fail(const absl::Status& status) { status_.Update(status); }
  const absl::Status& status() const { return status_; }

 private:
  ValueId NewValue(const absl::StatusOr<Tensor>& constant);

  const Node& node_;
  Graph& graph_;
  const AllocatorPtr& allocator_;
  absl::Status status_;
};

struct Recipe {
  const char* op_name;
  void (*write)(Parts& parts);
};

std::span<const Recipe> MicrosoftRecipes();

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_DECOMPOSE_PARTS_H_
