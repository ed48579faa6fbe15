#include "core/onnx/import.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/graph/builder.h"
#include "core/onnx/attributes.h"
#include "core/onnx/node_editor.h"
#include "core/onnx/upgrade.h"
#include "core/ops/catalog.h"

namespace tenon::onnx {
namespace {

GraphFacts GatherFacts(const GraphMessage& graph, const AllocatorPtr& allocator) {
  GraphFacts facts{allocator};
  const auto note_dtype = [&](int64_t number) {
    const auto dtype = static_cast<DType>(number);
    if (kFloats.contains(dtype) && dtype != DType::kF32) facts.only_f32_floats = false;
  };
  const auto note = [&](const auto& value) {
    facts.value_names.insert(value.name);
    note_dtype(value.dtype);
  };
  std::ranges::for_each(graph.inputs, note);
  std::ranges::for_each(graph.outputs, note);
  std::ranges::for_each(graph.initializers, note);
  std::ranges::for_each(graph.sparse_initializers, note, &SparseTensorMessage::values);
  for (const NodeMessage& node : graph.nodes) {
    facts.value_names.insert(node.inputs.begin(), node.inputs.end());
    facts.value_names.insert(node.outputs.begin(), node.outputs.end());
    for (const AttributeMessage& attribute : node.attributes) {
      std::ranges::for_each(attribute.tensors, note);
      std::ranges::for_each(attribute.sparse_tensors, note, &SparseTensorMessage::values);
      if (attribute.name == "to" || attribute.name == "dtype") {
        std::ranges::for_each(attribute.ints, note_dtype);
      }
    }
  }
  return facts;
}

// Fills in as much of the port as Tenon can hold.
absl::Status ReadPort(const ValueInfoMessage& info, Port& port) {
  port.name = info.name;
  if (!info.other_kind.empty()) {
    return UnsupportedError(info.other_kind, " values are not supported");
  }
  if (info.shape && info.shape->size() <= kMaxRank) {
    port.shape.emplace();
    for (const ValueInfoMessage::Dimension& dimension : *info.shape) {
      port.shape->push_back(std::max(dimension.length, Port::kFree));
      port.symbols.push_back(dimension.length < 0 ? dimension.symbol : "");
    }
  }
  if (info.dtype != 0) {
    TENON_ASSIGN_OR_RETURN(port.dtype, ReadDType(info.dtype));
  }
  return absl::OkStatus();
}

std::string NodeName(const NodeMessage& node, size_t index) {
  if (!node.name.empty()) return node.name;
  const auto named = std::ranges::find_if_not(node.outputs, &std::string::empty);
  return named != node.outputs.end() ? *named : absl::StrCat(node.op_type, "_", index);
}

class Importer {
 public:
  Importer(const GraphMessage& graph, int64_t opset, TensorReader& tensors)
      : opset_(opset), tensors_(tensors), facts_(GatherFacts(graph, tensors.allocator())) {}

  absl::Status AddInitializer(const std::string& name, absl::StatusOr<Tensor> tensor) {
    initializers_.insert(name);
    return AddConstant(name, std::move(tensor), "initializer");
  }

  absl::Status AddInput(const ValueInfoMessage& info) {
    if (initializers_.contains(info.name)) return absl::OkStatus();
    Port port;
    absl::Status status = ReadPort(info, port);
    if (info.shape) status.Update(CheckRank(info.shape->size()));
    TENON_RETURN_IF_ERROR(Collect(status, "input", info.name));
    return builder_.AddInput(std::move(port));
  }

  absl::Status AddOutput(const ValueInfoMessage& info) {
    Port port;
    TENON_RETURN_IF_ERROR(Collect(ReadPort(info, port), "output", info.name));
    return builder_.AddOutput(std::move(port));
  }

  absl::Status AddNode(const NodeMessage& node, const std::string& name) {
    if (node.domain.empty() && node.op_type == "Constant") {
      return AddConstant(node.outputs.empty() ? name : node.outputs.front(),
                         ReadConstantNode(node, tensors_), "Constant node");
    }
    if (node.op_type.empty()) return InvalidError("node '", name, "' has no operator");
    const std::string op_name =
        node.domain.empty() ? node.op_type : absl::StrCat(node.domain, ".", node.op_type);
    const auto unsupported = [&](std::string_view reason) {
      return builder_.AddUnsupportedNode(name, op_name, reason, node.inputs, node.outputs);
    };
    if (const auto def = FindPublicOpDef(op_name); !def.ok()) {
      return unsupported(def.status().message());
    }

    NodeEditor editor({name, node.op_type, node.inputs, node.outputs}, facts_);
    absl::StatusOr<std::vector<Operator>> ops = MakeOperators(node, editor);
    if (absl::IsUnimplemented(ops.status())) {
      const std::string_view reason = ops.status().message();
      return unsupported(reason.starts_with(op_name) ? reason
                                                     : absl::StrCat(op_name, ": ", reason));
    }
    if (!ops.ok()) return Within(absl::StrCat("node '", name, "' (", op_name, ")"), ops.status());

    for (const Value& value : editor.added_constants()) {
      TENON_RETURN_IF_ERROR(builder_.AddConstant(value.name, value.constant));
    }
    for (size_t i = 0; i < ops->size(); ++i) {
      const DraftNode& draft = i == 0 ? editor.node() : editor.added_nodes()[i - 1];
      TENON_RETURN_IF_ERROR(
          builder_.AddNode(draft.name, std::move((*ops)[i]), draft.inputs, draft.outputs));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Graph> Build() && { return std::move(builder_).Build(); }

 private:
  // Lists an "unsupported" error, and passes any other on.
  absl::Status Collect(const absl::Status& status, std::string_view noun, std::string_view name) {
    if (!absl::IsUnimplemented(status)) return Within(absl::StrCat(noun, " '", name, "'"), status);
    builder_.AddUnsupported(status.message(), noun, name);
    return absl::OkStatus();
  }

  absl::Status AddConstant(const std::string& name, absl::StatusOr<Tensor> tensor,
                           std::string_view noun) {
    if (tensor.ok()) return builder_.AddConstant(name, *std::move(tensor));
    if (absl::IsUnimplemented(tensor.status())) {
      return builder_.AddUnsupportedValue(name, tensor.status().message());
    }
    return Within(absl::StrCat(noun, " '", name, "'"), tensor.status());
  }

  // That of the upgraded node, and then those of the nodes that the upgrade added.
  absl::StatusOr<std::vector<Operator>> MakeOperators(const NodeMessage& node, NodeEditor& editor) {
    TENON_ASSIGN_OR_RETURN(editor.node().attributes, ReadAttributes(node, tensors_));
    Upgrade(opset_, editor);
    TENON_RETURN_IF_ERROR(editor.status());
    std::vector<Operator> ops(1);
    TENON_ASSIGN_OR_RETURN(ops[0], MakeOperator(editor.node().op_type, editor.node().attributes));
    for (const DraftNode& added : editor.added_nodes()) {
      TENON_ASSIGN_OR_RETURN(ops.emplace_back(), MakeOperator(added.op_type, added.attributes));
    }
    return ops;
  }

  int64_t opset_;
  TensorReader& tensors_;
  GraphFacts facts_;
  GraphBuilder builder_;
  std::unordered_set<std::string> initializers_;
};

}  // namespace

absl::StatusOr<Graph> ImportGraph(const GraphMessage& graph, int64_t opset, TensorReader& tensors) {
  Importer importer(graph, opset, tensors);
  for (const TensorMessage& tensor : graph.initializers) {
    TENON_RETURN_IF_ERROR(importer.AddInitializer(tensor.name, tensors.Read(tensor)));
  }
  for (const SparseTensorMessage& tensor : graph.sparse_initializers) {
    TENON_RETURN_IF_ERROR(importer.AddInitializer(tensor.values.name, tensors.Read(tensor)));
  }
  for (const ValueInfoMessage& input : graph.inputs)
    TENON_RETURN_IF_ERROR(importer.AddInput(input));
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    TENON_RETURN_IF_ERROR(importer.AddNode(graph.nodes[i], NodeName(graph.nodes[i], i)));
  }
  for (const ValueInfoMessage& output : graph.outputs) {
    TENON_RETURN_IF_ERROR(importer.AddOutput(output));
  }
  return std::move(importer).Build();
}

}  // namespace tenon::onnx
