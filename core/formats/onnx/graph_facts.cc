#include "core/formats/onnx/graph_facts.h"

#include <algorithm>
#include <cstdint>

#include "core/tensor/dtype.h"

namespace tenon::onnx {
namespace {

bool IsOneOf(int64_t number, DTypeSet dtypes) {
  return number > 0 && number < 64 && dtypes.contains(static_cast<DType>(number));
}

// A dtype starts at a port, a tensor or an attribute, here or in a subgraph.
bool HasOtherFloats(const GraphMessage& graph, Budget& budget) {
  const auto is_other = [](int64_t dtype) {
    return IsOneOf(dtype, kHalfFloats | DTypeSet{DType::kF64});
  };
  const auto is_sparse_other = [&](const SparseTensorMessage& tensor) {
    return is_other(tensor.values.dtype);
  };
  const auto brings_other = [&](const AttributeMessage& attribute) {
    budget.Poll();
    const bool names_dtype = attribute.name == "to" || attribute.name.ends_with("type");
    return (names_dtype && std::ranges::any_of(attribute.ints, is_other)) ||
           std::ranges::any_of(attribute.tensors, is_other, &TensorMessage::dtype) ||
           std::ranges::any_of(attribute.sparse_tensors, is_sparse_other) ||
           std::ranges::any_of(attribute.graphs, [&](const GraphMessage& body) {
             return HasOtherFloats(body, budget);
           });
  };
  return std::ranges::any_of(graph.inputs, is_other, &ValueInfoMessage::dtype) ||
         std::ranges::any_of(graph.outputs, is_other, &ValueInfoMessage::dtype) ||
         std::ranges::any_of(graph.initializers, is_other, &TensorMessage::dtype) ||
         std::ranges::any_of(graph.sparse_initializers, is_sparse_other) ||
         std::ranges::any_of(graph.nodes, [&](const NodeMessage& node) {
           return std::ranges::any_of(node.attributes, brings_other);
         });
}

}  // namespace

GraphFacts GatherFacts(const GraphMessage& graph, const AllocatorPtr& allocator, Budget& budget) {
  GraphFacts facts{.allocator = allocator, .only_f32_floats = !HasOtherFloats(graph, budget)};
  const auto note = [&](const std::string& name) {
    budget.Poll();
    facts.value_names.insert(name);
  };
  std::ranges::for_each(graph.inputs, note, &ValueInfoMessage::name);
  std::ranges::for_each(graph.outputs, note, &ValueInfoMessage::name);
  for (const TensorMessage& tensor : graph.initializers) {
    note(tensor.name);
    if (IsOneOf(tensor.dtype, {DType::kF32, DType::kF64})) {
      facts.wide_initializers.insert(tensor.name);
    }
  }
  for (const SparseTensorMessage& tensor : graph.sparse_initializers) note(tensor.values.name);
  for (const NodeMessage& node : graph.nodes) {
    std::ranges::for_each(node.inputs, note);
    std::ranges::for_each(node.outputs, note);
  }
  return facts;
}

}  // namespace tenon::onnx
