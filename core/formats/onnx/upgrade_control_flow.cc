#include "core/formats/onnx/upgrade_control_flow.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/formats/onnx/footprint.h"
#include "core/formats/onnx/opsets.h"

namespace tenon::onnx {
namespace {

using Kind = AttributeMessage::Kind;
using Names = std::vector<std::string>;

AttributeMessage IntAttribute(std::string name, int64_t value) {
  return {.name = std::move(name), .kind = Kind::kInt, .ints = {value}};
}

// Appends nodes of the newest opset to a subgraph.
class BodyWriter {
 public:
  BodyWriter(GraphMessage& body, Budget& budget) : body_(body), budget_(budget) {}

  std::string Input() {
    budget_.Spend(sizeof(ValueInfoMessage));
    return body_.inputs.emplace_back().name = NewName("input");
  }

  Names EmitMany(size_t outputs, const char* op_type, Names inputs,
                 std::vector<AttributeMessage> attributes = {}) {
    NodeMessage node{.op_type = op_type, .inputs = std::move(inputs), .opset = kNewestOpset};
    while (node.outputs.size() < outputs) node.outputs.push_back(NewName(op_type));
    budget_.Spend(Footprint(node));
    node.attributes = std::move(attributes);
    return body_.nodes.emplace_back(std::move(node)).outputs;
  }

  std::string Emit(const char* op_type, Names inputs,
                   std::vector<AttributeMessage> attributes = {}) {
    return EmitMany(1, op_type, std::move(inputs), std::move(attributes)).front();
  }

  std::string List(int64_t value) {
    return Emit("Constant", {}, {{.name = "value_ints", .kind = Kind::kInts, .ints = {value}}});
  }

  std::string Pair(const std::string& first, const std::string& second) {
    return Emit("Concat", {first, second}, {IntAttribute("axis", 0)});
  }

 private:
  std::string NewName(const char* role) { return absl::StrCat("(", role, " ", count_++, ")"); }

  GraphMessage& body_;
  Budget& budget_;
  size_t count_ = 0;
};

size_t CountStates(const NodeMessage& scan, size_t operands) {
  const auto count = std::ranges::find(scan.attributes, "num_scan_inputs", &AttributeMessage::name);
  if (count == scan.attributes.end() || count->ints.empty()) return 0;
  return operands - std::min<size_t>(operands, count->ints.back());
}

// Opset 8 has a batch axis in front of every operand, and may give each sample's length first. That
// is a Scan over the batch, whose body is today's Scan of one sample.
void ScanEachSample(NodeMessage& node, Budget& budget) {
  if (node.inputs.size() < 2) return;
  const bool has_lengths = !node.inputs.front().empty();
  if (!has_lengths) node.inputs.erase(node.inputs.begin());
  for (AttributeMessage& attribute : node.attributes) {
    if (attribute.name == "directions") attribute.name = "scan_input_directions";
  }

  GraphMessage body;
  BodyWriter write(body, budget);
  const std::string length =
      has_lengths ? write.Emit("Reshape", {write.Input(), write.List(1)}) : "";
  Names operands;
  while (body.inputs.size() < node.inputs.size()) operands.push_back(write.Input());
  const size_t states = CountStates(node, operands.size());

  std::string padding;
  for (size_t i = states; has_lengths && i < operands.size(); ++i) {
    const std::string longest = write.Emit("Shape", {operands[i]}, {IntAttribute("end", 1)});
    padding = write.Emit("Sub", {longest, length});
    // Unlike a Slice, this refuses a length that is out of range.
    operands[i] = write.EmitMany(2, "Split", {operands[i], write.Pair(length, padding)}).front();
  }
  Names results = write.EmitMany(node.outputs.size(), "Scan", std::move(operands),
                                 std::exchange(node.attributes, {}));
  for (size_t i = states; !padding.empty() && i < results.size(); ++i) {
    const std::string zero = write.List(0);
    results[i] = write.Emit("Pad", {results[i], write.Pair(zero, padding), "", zero});
  }
  for (std::string& result : results) body.outputs.push_back({std::move(result)});

  node.opset = kNewestOpset;
  node.attributes.push_back(IntAttribute("num_scan_inputs", std::ssize(node.inputs)));
  node.attributes.push_back({.name = "body", .kind = Kind::kGraph});
  node.attributes.back().graphs.push_back(std::move(body));
}

// The trip's number and the condition are scalars. Some exporters declare and use them as lists of
// one, and ONNX Runtime passes what is declared.
void ListDeclaredCounters(GraphMessage& body, Budget& budget) {
  BodyWriter write(body, budget);
  for (size_t i = 0; i < std::min<size_t>(body.inputs.size(), 2); ++i) {
    ValueInfoMessage& input = body.inputs[i];
    if (!input.shape || input.shape->size() != 1) continue;
    const std::string scalar = absl::StrCat(input.name, " (scalar)");
    write.Emit("Reshape", {scalar, write.List(1)});
    body.nodes.back().outputs = {std::exchange(input.name, scalar)};
  }
}

}  // namespace

void UpgradeControlFlow(GraphMessage& graph, Budget& budget) {
  for (NodeMessage& node : graph.nodes) {
    budget.Poll();
    for (AttributeMessage& attribute : node.attributes) {
      for (GraphMessage& body : attribute.graphs) {
        UpgradeControlFlow(body, budget);
        if (node.domain.empty() && node.op_type == "Loop") ListDeclaredCounters(body, budget);
      }
    }
    if (node.domain.empty() && node.op_type == "Scan" && node.opset < 9) {
      ScanEachSample(node, budget);
    }
  }
}

}  // namespace tenon::onnx
