#include "core/formats/onnx/import.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/formats/common/text.h"
#include "core/formats/onnx/attributes.h"
#include "core/formats/onnx/captures.h"
#include "core/formats/onnx/node_editor.h"
#include "core/formats/onnx/opsets.h"
#include "core/formats/onnx/ports.h"
#include "core/formats/onnx/upgrade.h"
#include "core/graph/ir/builder.h"
#include "core/ops/catalog.h"
#include "core/ops/schema/control.h"

namespace tenon::onnx {
namespace {

// It is copied into the name of each value that an upgrade adds, so it is kept short.
std::string NodeName(const NodeMessage& node, size_t index) {
  constexpr size_t kLongest = 1024;
  const auto named = std::ranges::find_if_not(node.outputs, &std::string::empty);
  if (node.name.empty() && named == node.outputs.end())
    return absl::StrCat(node.op_type, "_", index);
  return Printable(std::string_view(node.name.empty() ? *named : node.name).substr(0, kLongest));
}

// Roughly what a Graph keeps for a value, and its builder for the name.
size_t ValueBytes(const std::string& name) { return 2 * sizeof(Value) + 3 * name.size(); }

size_t NodeBytes(const DraftNode& node, const Operator& op) {
  size_t bytes = sizeof(Node) + node.name.size() + node.inputs.size() * sizeof(ValueId) +
                 op.def().attributes.size() * sizeof(AttributeValue);
  for (const std::string& output : node.outputs) bytes += ValueBytes(output);
  return bytes;
}

bool IsConstant(const NodeMessage& node) {
  return node.domain.empty() && node.op_type == "Constant";
}

bool AreSame(const View& a, const View& b) {
  return a.layout() == b.layout() && (a.empty() || std::memcmp(a.data, b.data, a.bytes()) == 0);
}

class Importer {
 public:
  // `outer` is null unless it is a subgraph.
  Importer(const GraphMessage& graph, TensorReader& tensors, const OperatorSet& operators,
           Budget& budget, const Importer* outer)
      : graph_(graph),
        tensors_(tensors),
        operators_(operators),
        budget_(budget),
        facts_(GatherFacts(graph, tensors.allocator(), budget)),
        is_body_(outer != nullptr) {
    if (is_body_) facts_.only_f32_floats &= outer->facts_.only_f32_floats;
  }

  // `captures` name the inputs that follow the graph's own.
  absl::StatusOr<Graph> Import(std::span<const std::string> captures) && {
    for (const TensorMessage& tensor : graph_.initializers) {
      TENON_RETURN_IF_ERROR(AddInitializer(tensor.name, tensors_.Read(tensor)));
    }
    for (const SparseTensorMessage& tensor : graph_.sparse_initializers) {
      TENON_RETURN_IF_ERROR(AddInitializer(tensor.values.name, tensors_.Read(tensor)));
    }
    for (const NodeMessage& node : graph_.nodes) {
      // Tools that turn initializers into nodes leave them among the inputs.
      if (IsConstant(node) && !is_body_)
        constants_.insert(node.outputs.begin(), node.outputs.end());
    }
    for (const ValueInfoMessage& input : graph_.inputs) TENON_RETURN_IF_ERROR(AddInput(input));
    for (const std::string& name : captures) TENON_RETURN_IF_ERROR(AddBodyInput(name));
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      TENON_RETURN_IF_ERROR(AddNode(graph_.nodes[i], NodeName(graph_.nodes[i], i)));
    }
    for (const ValueInfoMessage& output : graph_.outputs) TENON_RETURN_IF_ERROR(AddOutput(output));
    if (!is_body_) MarkOverridable();
    return std::move(builder_).Build();
  }

 private:
  absl::Status AddInitializer(const std::string& name, absl::StatusOr<Tensor> tensor) {
    if (name.empty()) return absl::OkStatus();
    constants_.insert(name);
    return AddConstant(name, std::move(tensor), "initializer");
  }

  // What a subgraph declares is an inner shape, and never refuses a model.
  absl::Status AddBodyInput(const std::string& name) {
    budget_.Spend(sizeof(Port) + ValueBytes(name));
    return builder_.AddInput({.name = name, .kind = Port::Kind::kAny, .optional = true});
  }

  absl::Status AddInput(const ValueInfoMessage& info) {
    if (constants_.contains(info.name)) return absl::OkStatus();
    if (is_body_) return AddBodyInput(info.name);
    Port port;
    absl::Status status = ReadPort(info, port);
    if (info.shape) status.Update(CheckRank(info.shape->size()));
    TENON_RETURN_IF_ERROR(Collect(status, "input", info.name));
    budget_.Spend(sizeof(Port) + ValueBytes(info.name));
    return builder_.AddInput(std::move(port));
  }

  void MarkOverridable() {
    for (const ValueInfoMessage& info : graph_.inputs) {
      if (constants_.erase(info.name) == 0) continue;
      budget_.Spend(sizeof(Port) + info.name.size());
      Port port;
      // The constant stands in for what the declaration lacks.
      ReadPort(info, port).IgnoreError();
      builder_.MarkOverridable(std::move(port));
    }
  }

  absl::Status AddOutput(const ValueInfoMessage& info) {
    Port port;
    TENON_RETURN_IF_ERROR(Collect(ReadPort(info, port), "output", info.name));
    budget_.Spend(sizeof(Port) + info.name.size());
    return builder_.AddOutput(std::move(port));
  }

  absl::Status AddNode(const NodeMessage& node, const std::string& name) {
    if (IsConstant(node)) {
      return AddConstant(node.outputs.empty() ? name : node.outputs.front(),
                         ReadConstantNode(node, tensors_), "Constant node");
    }
    if (node.op_type.empty()) return InvalidError("node '", name, "' has no operator");
    const std::string op_name = node.FullName();
    const auto unsupported = [&](std::string_view reason) {
      budget_.Spend(sizeof(Node) + node.outputs.size() * ValueBytes(name));
      return builder_.AddUnsupportedNode(name, op_name, reason, node.inputs, node.outputs);
    };
    if (const auto def = FindPublicOpDef(op_name);
        !def.ok() && !IsAlwaysRewritten(op_name) && operators_.FindUserOp(op_name) == nullptr) {
      return unsupported(def.status().message());
    }

    NodeEditor editor({name, op_name, node.inputs, node.outputs}, facts_);
    absl::StatusOr<std::vector<Operator>> ops = MakeOperators(node, editor);
    // A later opset may have attributes that are not known here.
    if (absl::IsUnimplemented(ops.status()) ||
        (absl::IsInvalidArgument(ops.status()) && HasLaterOpset(node))) {
      const std::string_view reason = ops.status().message();
      return unsupported(reason.starts_with(op_name) ? reason
                                                     : absl::StrCat(op_name, ": ", reason));
    }
    if (!ops.ok()) return Within(absl::StrCat("node '", name, "' (", op_name, ")"), ops.status());

    const size_t stated = editor.node().inputs.size();
    absl::StatusOr<std::vector<Graph>> bodies = ImportBodies(node, editor.node().inputs);
    if (!bodies.ok())
      return Within(absl::StrCat("node '", name, "' (", op_name, ")"), bodies.status());

    for (const Value& value : editor.added_constants()) {
      budget_.Spend(ValueBytes(value.name));
      TENON_RETURN_IF_ERROR(builder_.AddConstant(value.name, value.constant));
    }
    for (size_t i = 0; i < ops->size(); ++i) {
      const DraftNode& draft = i == 0 ? editor.node() : editor.added_nodes()[i - 1];
      budget_.Spend(NodeBytes(draft, (*ops)[i]));
      TENON_RETURN_IF_ERROR(builder_.AddNode(draft.name, std::move((*ops)[i]), draft.inputs,
                                             draft.outputs, std::exchange(*bodies, {}),
                                             i == 0 ? draft.inputs.size() - stated : 0));
    }
    return absl::OkStatus();
  }

  // Adds what the subgraphs capture to `inputs`.
  absl::StatusOr<std::vector<Graph>> ImportBodies(const NodeMessage& node,
                                                  std::vector<std::string>& inputs) {
    const AttributeMessage identity = {
        .graphs = {{.inputs = {{"(same)"}}, .outputs = {{"(same)"}}}}};
    std::vector<const AttributeMessage*> bodies;
    std::vector<std::set<std::string>> captured;
    std::set<std::string> all;
    for (const std::string_view name : BodyNames(node.FullName())) {
      const auto body = std::ranges::find(node.attributes, name, &AttributeMessage::name);
      const bool given = body != node.attributes.end() && !body->graphs.empty();
      // FlexAttention's subgraphs are optional.
      if (!given && !name.ends_with("_mod"))
        return InvalidError("it needs the subgraph '", name, "'");
      bodies.push_back(given ? &*body : &identity);
      captured.push_back(CapturedNames(bodies.back()->graphs.back(), budget_));
      all.insert(captured.back().begin(), captured.back().end());
    }
    inputs.insert(inputs.end(), all.begin(), all.end());
    std::vector<Graph> graphs;
    for (size_t i = 0; i < bodies.size(); ++i) {
      std::vector<std::string> names;
      for (const std::string& name : all) {
        // One branch may define a name that only the other captures.
        names.push_back(captured[i].contains(name) ? name : absl::StrCat("(unused) ", name));
      }
      absl::StatusOr<Graph> graph =
          Importer(bodies[i]->graphs.back(), tensors_, operators_, budget_, this).Import(names);
      if (!graph.ok()) return Within(bodies[i]->name, graph.status());
      graphs.push_back(*std::move(graph));
    }
    return graphs;
  }

  // Lists an "unsupported" error, and passes any other on.
  absl::Status Collect(const absl::Status& status, std::string_view noun, std::string_view name) {
    if (!absl::IsUnimplemented(status)) return Within(absl::StrCat(noun, " '", name, "'"), status);
    builder_.AddUnsupported(status.message(), noun, name);
    return absl::OkStatus();
  }

  absl::Status AddConstant(const std::string& name, absl::StatusOr<Tensor> tensor,
                           std::string_view noun) {
    budget_.Spend(ValueBytes(name));
    if (tensor.ok()) {
      // Tools that merge or rewrite graphs repeat a constant. Two that differ are an error.
      if (AreSame(builder_.Constant(name), tensor->view())) return absl::OkStatus();
      return builder_.AddConstant(name, *std::move(tensor));
    }
    if (absl::IsUnimplemented(tensor.status())) {
      if (!names_read_) names_read_ = NamesRead(graph_, budget_);
      if (!names_read_->contains(name)) return absl::OkStatus();
      return builder_.AddUnsupportedValue(name, tensor.status().message());
    }
    return Within(absl::StrCat(noun, " '", name, "'"), tensor.status());
  }

  // That of the upgraded node, and then those of the nodes that the upgrade added.
  absl::StatusOr<std::vector<Operator>> MakeOperators(const NodeMessage& node, NodeEditor& editor) {
    TENON_ASSIGN_OR_RETURN(editor.node().attributes, ReadAttributes(node, tensors_));
    if (node.domain.empty()) Upgrade(node.opset, editor);
    TENON_RETURN_IF_ERROR(editor.status());
    std::vector<Operator> ops(1);
    TENON_ASSIGN_OR_RETURN(ops[0],
                           operators_.Make(editor.node().op_type, editor.node().attributes));
    for (const DraftNode& added : editor.added_nodes()) {
      TENON_ASSIGN_OR_RETURN(ops.emplace_back(), MakeOperator(added.op_type, added.attributes));
    }
    return ops;
  }

  const GraphMessage& graph_;
  TensorReader& tensors_;
  const OperatorSet& operators_;
  Budget& budget_;
  GraphFacts facts_;
  bool is_body_;
  GraphBuilder builder_;
  std::unordered_set<std::string_view> constants_;
  std::optional<std::set<std::string>> names_read_;  // Found on first need.
};

}  // namespace

absl::StatusOr<Graph> ImportGraph(const GraphMessage& graph, TensorReader& tensors,
                                  const OperatorSet& operators, Budget& budget) {
  return Importer(graph, tensors, operators, budget, nullptr).Import({});
}

}  // namespace tenon::onnx
