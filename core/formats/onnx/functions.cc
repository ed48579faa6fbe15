#include "core/formats/onnx/functions.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/formats/onnx/footprint.h"
#include "core/formats/onnx/opsets.h"

namespace tenon::onnx {
namespace {

// Calls multiply: a few hundred bytes can stand for any number of nodes, names and attributes.
class Expansion {
 public:
  explicit Expansion(Budget& budget) : budget_(budget) {}

  void Spend(size_t bytes) {
    spent_ += bytes;
    if (spent_ > size_t{512} << 20)
      throw PastLimit("has functions that expand past the limit of 512 MiB");
    budget_.Spend(bytes);
  }

 private:
  Budget& budget_;
  size_t spent_ = 0;
};

// One call: turns the function's names and attribute references into the caller's.
class Call {
 public:
  Call(const FunctionMessage& function, const NodeMessage& caller, std::string prefix,
       Expansion& expansion)
      : function_(function), caller_(caller), prefix_(std::move(prefix)), expansion_(expansion) {
    for (size_t i = 0; i < function.inputs.size(); ++i) {
      expansion_.Spend(sizeof(std::string) + function.inputs[i].size());
      names_[function.inputs[i]] = i < caller.inputs.size() ? caller.inputs[i] : "";
    }
    for (size_t i = 0; i < caller.outputs.size(); ++i) {
      const std::string& output = caller.outputs[i];
      if (output.empty()) continue;
      const auto [bound, is_new] = names_.try_emplace(function.outputs[i], output);
      if (is_new) continue;
      copies_.push_back({.op_type = "Identity",
                         .inputs = {bound->second},
                         .outputs = {output},
                         .opset = kNewestOpset});
      expansion_.Spend(Footprint(copies_.back()));
    }
  }

  // They make the outputs that are an input of the function, or another of its outputs.
  const std::vector<NodeMessage>& copies() const { return copies_; }

  void Adapt(NodeMessage& node) const {
    expansion_.Spend(prefix_.size());
    if (!node.name.empty()) node.name = prefix_ + node.name;
    for (std::string& name : node.inputs) Rename(name);
    for (std::string& name : node.outputs) Rename(name);
    std::vector<AttributeMessage> attributes;
    for (AttributeMessage& attribute : node.attributes) {
      if (attribute.reference.empty()) {
        for (GraphMessage& graph : attribute.graphs) Adapt(graph);
        attributes.push_back(std::move(attribute));
      } else if (const AttributeMessage* value = Find(attribute.reference)) {
        expansion_.Spend(Footprint(*value));
        attributes.emplace_back(*value).name = attribute.name;
      }
    }
    node.attributes = std::move(attributes);
  }

 private:
  void Adapt(GraphMessage& graph) const {
    for (ValueInfoMessage& value : graph.inputs) Rename(value.name);
    for (ValueInfoMessage& value : graph.outputs) Rename(value.name);
    for (TensorMessage& tensor : graph.initializers) Rename(tensor.name);
    for (SparseTensorMessage& tensor : graph.sparse_initializers) Rename(tensor.values.name);
    for (NodeMessage& node : graph.nodes) Adapt(node);
  }

  void Rename(std::string& name) const {
    if (name.empty()) return;
    const auto bound = names_.find(name);
    name = bound != names_.end() ? bound->second : prefix_ + name;
    expansion_.Spend(name.size());
  }

  const AttributeMessage* Find(const std::string& name) const {
    for (const auto* list : {&caller_.attributes, &function_.defaults}) {
      const auto found = std::ranges::find(*list, name, &AttributeMessage::name);
      if (found != list->end()) return &*found;
    }
    return nullptr;
  }

  const FunctionMessage& function_;
  const NodeMessage& caller_;
  std::string prefix_;
  Expansion& expansion_;
  std::map<std::string, std::string> names_;
  std::vector<NodeMessage> copies_;
};

class Inliner {
 public:
  Inliner(const std::vector<FunctionMessage>& functions, Budget& budget)
      : budget_(budget), expansion_(budget) {
    for (const FunctionMessage& function : functions) {
      functions_[{function.domain, function.name, function.overload}] = &function;
    }
  }

  absl::Status Expand(GraphMessage& graph, int depth) {
    for (NodeMessage& node : std::exchange(graph.nodes, {})) {
      TENON_RETURN_IF_ERROR(Append(std::move(node), depth, graph.nodes));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Append(NodeMessage node, int depth, std::vector<NodeMessage>& nodes) {
    budget_.Poll();
    if (depth > kMaxNesting) {
      return LimitError("functions and subgraphs nest deeper than the limit of ", kMaxNesting,
                        " at ", node.op_type, "; a function may be calling itself");
    }
    const auto found = functions_.find({node.domain, node.op_type, node.overload});
    if (found == functions_.end()) {
      for (AttributeMessage& attribute : node.attributes) {
        for (GraphMessage& graph : attribute.graphs)
          TENON_RETURN_IF_ERROR(Expand(graph, depth + 1));
      }
      nodes.push_back(std::move(node));
      return absl::OkStatus();
    }
    const FunctionMessage& function = *found->second;
    TENON_RETURN_IF_ERROR(CheckCall(function, node));
    const Call call(function, node, absl::StrCat(function.name, "#", ++calls_, "/"), expansion_);
    for (const NodeMessage& original : function.nodes) {
      expansion_.Spend(Footprint(original));
      NodeMessage inner = original;
      call.Adapt(inner);
      TENON_RETURN_IF_ERROR(Append(std::move(inner), depth + 1, nodes));
    }
    nodes.insert(nodes.end(), call.copies().begin(), call.copies().end());
    return absl::OkStatus();
  }

  static absl::Status CheckCall(const FunctionMessage& function, const NodeMessage& node) {
    const std::string where = absl::StrCat("node '", node.name, "' (", node.op_type, ")");
    if (node.inputs.size() > function.inputs.size() ||
        node.outputs.size() > function.outputs.size()) {
      return InvalidError(where, ": the function has ", function.inputs.size(), " inputs and ",
                          function.outputs.size(), " outputs, got ", node.inputs.size(), " and ",
                          node.outputs.size());
    }
    return absl::OkStatus();
  }

  std::map<std::tuple<std::string, std::string, std::string>, const FunctionMessage*> functions_;
  Budget& budget_;
  Expansion expansion_;
  size_t calls_ = 0;
};

}  // namespace

absl::Status InlineFunctions(ModelMessage& model, Budget& budget) {
  if (model.functions.empty() || !model.graph) return absl::OkStatus();
  return Inliner(model.functions, budget).Expand(*model.graph, 0);
}

}  // namespace tenon::onnx
