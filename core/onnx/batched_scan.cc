#include "core/onnx/batched_scan.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/onnx/opsets.h"

namespace tenon::onnx {

NodeMessage AsScanOfScans(const NodeMessage& node, const std::string& name) {
  NodeMessage outer{.op_type = node.op_type, .outputs = node.outputs, .opset = kNewestOpset};
  if (!node.inputs.empty()) outer.inputs.assign(node.inputs.begin() + 1, node.inputs.end());

  GraphMessage body;
  NodeMessage inner{.op_type = node.op_type, .attributes = node.attributes, .opset = kNewestOpset};
  for (size_t i = 0; i < outer.inputs.size(); ++i) {
    body.inputs.push_back({inner.inputs.emplace_back(absl::StrCat(name, "/sample input ", i))});
  }
  for (size_t i = 0; i < outer.outputs.size(); ++i) {
    body.outputs.push_back({inner.outputs.emplace_back(absl::StrCat(name, "/sample output ", i))});
  }
  for (AttributeMessage& attribute : inner.attributes) {
    if (attribute.name == "directions") attribute.name = "scan_input_directions";
  }
  body.nodes.push_back(std::move(inner));

  using Kind = AttributeMessage::Kind;
  outer.attributes = {
      {.name = "num_scan_inputs", .kind = Kind::kInt, .ints = {std::ssize(outer.inputs)}},
      {.name = "body", .kind = Kind::kGraph, .graphs = {std::move(body)}}};
  return outer;
}

}  // namespace tenon::onnx
