#include "core/graph/ir/builder.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/base/interrupt.h"
#include "core/graph/ir/sort.h"
#include "core/ops/schema/control.h"

namespace tenon {
namespace {

// So that an operator does not work out a last output that nobody named.
std::span<const std::string> WithoutAbsentTail(std::span<const std::string> names,
                                               std::initializer_list<OperandSpec> specs) {
  while (!names.empty() && names.back().empty() && names.size() <= specs.size() &&
         specs.begin()[names.size() - 1].Is(kOptional)) {
    names = names.first(names.size() - 1);
  }
  return names;
}

std::string NameOrFirstOutput(std::string name, std::span<const std::string> outputs) {
  return name.empty() && !outputs.empty() ? outputs.front() : std::move(name);
}

}  // namespace

absl::Status CheckDeclaredShape(Dims shape) {
  std::ranges::replace(shape, Port::kFree, 1);
  return CheckShape(shape);
}

GraphBuilder::GraphBuilder(Graph graph)
    : graph_(std::move(graph)), defined_(graph_.values.size(), true) {
  for (ValueId id = 0; id < std::ssize(graph_.values); ++id) {
    if (!graph_.values[id].name.empty()) ids_.emplace(graph_.values[id].name, id);
  }
}

ValueId GraphBuilder::NewValue(const std::string& name) {
  graph_.values.push_back({name});
  defined_.push_back(false);
  return static_cast<ValueId>(graph_.values.size() - 1);
}

ValueId GraphBuilder::Mention(const std::string& name) {
  const auto [entry, added] = ids_.try_emplace(name);
  if (added) entry->second = NewValue(name);
  return entry->second;
}

ValueId GraphBuilder::Define(const std::string& name) {
  const ValueId id = name.empty() ? NewValue(name) : Mention(name);
  defined_[id] = true;
  return id;
}

absl::Status GraphBuilder::CheckNew(const std::string& name) const {
  if (name.empty()) return InvalidError("an input or constant needs a name");
  const auto entry = ids_.find(name);
  if (entry == ids_.end() || !defined_[entry->second]) return absl::OkStatus();
  return InvalidError("value '", name, "' is defined twice");
}

absl::Status GraphBuilder::AddInput(Port port) {
  TENON_RETURN_IF_ERROR(CheckNew(port.name));
  absl::Status status;
  if (port.dtype != DType::kUndefined) {
    status = DTypeFromNumber(static_cast<int64_t>(port.dtype)).status();
  }
  if (port.shape) status.Update(CheckDeclaredShape(*port.shape));
  TENON_RETURN_IF_ERROR(Within(absl::StrCat("input '", port.name, "'"), status));
  port.value = Define(port.name);
  graph_.inputs.push_back(std::move(port));
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddOutput(Port port) {
  if (port.name.empty()) return InvalidError("an output needs a name");
  port.value = Mention(port.name);
  graph_.outputs.push_back(std::move(port));
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddConstant(std::string name, Tensor tensor) {
  TENON_RETURN_IF_ERROR(CheckNew(name));
  if (!tensor.present() || !tensor.view().IsDense()) {
    return InvalidError("constant '", name, "' must be a dense tensor, got ", tensor.view());
  }
  const ValueId id = Define(name);
  graph_.values[id] = {std::move(name), std::move(tensor)};
  return absl::OkStatus();
}

View GraphBuilder::Constant(const std::string& name) const {
  const auto entry = ids_.find(name);
  return entry != ids_.end() ? graph_.values[entry->second].constant.view() : View();
}

void GraphBuilder::MarkOverridable(Port port) {
  port.value = Mention(port.name);
  const View& constant = graph_.values[port.value].constant.view();
  if (!constant.present()) return;
  const auto fits = [](int64_t declared, int64_t length) {
    return declared == Port::kFree || declared == length;
  };
  if (port.shape && !std::ranges::equal(*port.shape, constant.shape, fits)) {
    port.shape = constant.shape;
    port.symbols.clear();
  }
  port.dtype = constant.dtype;
  port.kind = Port::Kind::kTensor;
  port.optional = false;
  graph_.overridable.push_back(std::move(port));
}

absl::Status GraphBuilder::Append(Node node, std::span<const std::string> inputs,
                                  std::span<const std::string> outputs) {
  if (graph_.nodes.size() == kMaxNodes)
    return LimitError("the graph has more than the limit of ", kMaxNodes, " nodes");
  std::vector<std::string_view> named;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    if (const absl::Status status = CheckNew(output); !status.ok()) {
      return Within(node.Describe(), status);
    }
    named.emplace_back(output);
  }
  std::ranges::sort(named);
  if (const auto twice = std::ranges::adjacent_find(named); twice != named.end()) {
    return InvalidError(node.Describe(), ": value '", *twice, "' is defined twice");
  }
  for (const std::string& input : inputs) {
    node.inputs.push_back(input.empty() ? kNoValue : Mention(input));
  }
  for (const std::string& output : outputs) node.outputs.push_back(Define(output));
  graph_.nodes.push_back(std::move(node));
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddNode(std::string name, Operator op,
                                   std::span<const std::string> inputs,
                                   std::span<const std::string> outputs, std::vector<Graph> bodies,
                                   size_t captures) {
  Node node{.name = NameOrFirstOutput(std::move(name), outputs),
            .op = std::move(op),
            .captures = captures};
  if (!node.op.valid()) return InvalidError("node '", node.name, "' has no operator");
  const OpDef& def = node.op.def();
  inputs = WithoutAbsentTail(inputs, def.inputs);
  outputs = WithoutAbsentTail(outputs, def.outputs);
  if (const absl::Status status = node.op.CheckCounts(inputs.size(), outputs.size());
      !status.ok()) {
    return Within(node.Describe(), status);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].empty() && !def.input(i).Is(kOptional)) {
      return InvalidError(node.Describe(), ": input '", def.input(i).name, "' is missing");
    }
  }
  if (const std::vector<std::string_view> wanted = BodyNames(def.name);
      wanted.size() != bodies.size()) {
    return InvalidError(node.Describe(), ": it needs the subgraphs ",
                        absl::StrJoin(wanted, " and "));
  }
  TENON_RETURN_IF_ERROR(Append(std::move(node), inputs, outputs));
  for (const Graph& body : bodies) {
    graph_.unsupported.insert(graph_.unsupported.end(), body.unsupported.begin(),
                              body.unsupported.end());
  }
  graph_.nodes.back().bodies = std::move(bodies);
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddUnsupportedNode(std::string name, std::string op_name,
                                              std::string_view reason,
                                              std::span<const std::string> inputs,
                                              std::span<const std::string> outputs) {
  TENON_RETURN_IF_ERROR(Append(
      {.name = NameOrFirstOutput(std::move(name), outputs), .unsupported_op = std::move(op_name)},
      inputs, outputs));
  AddUnsupported(reason, "node", graph_.nodes.back().name);
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddUnsupportedValue(const std::string& name, std::string_view reason) {
  TENON_RETURN_IF_ERROR(CheckNew(name));
  Define(name);
  AddUnsupported(reason, "value", name);
  return absl::OkStatus();
}

void GraphBuilder::AddUnsupported(std::string_view reason, std::string_view noun,
                                  std::string_view name) {
  Tally& tally = tallies_[absl::StrCat(noun, " ", reason)];
  if (++tally.count == 1) {
    tally.index = graph_.unsupported.size();
    tally.first = name;
    graph_.unsupported.push_back(absl::StrCat(reason, " (1 ", noun, ", '", name, "')"));
  } else {
    graph_.unsupported[tally.index] =
        absl::StrCat(reason, " (", tally.count, " ", noun, "s, first '", tally.first, "')");
  }
}

absl::Status GraphBuilder::CheckDefined() const {
  for (const Node& node : graph_.nodes) {
    for (const ValueId input : node.inputs) {
      if (input == kNoValue || defined_[input]) continue;
      return InvalidError(node.Describe(), ": its input '", graph_.values[input].name,
                          "' is not defined");
    }
  }
  for (const Port& port : graph_.outputs) {
    if (!defined_[port.value]) return InvalidError("output '", port.name, "' is not defined");
  }
  return absl::OkStatus();
}

absl::StatusOr<Graph> GraphBuilder::Build() && {
  if (graph_.outputs.empty()) return InvalidError("the graph has no outputs");
  TENON_RETURN_IF_ERROR(CheckDefined());
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  TENON_RETURN_IF_ERROR(SortNodes(graph_));
  return std::move(graph_);
}

}  // namespace tenon
