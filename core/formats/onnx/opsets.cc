#include "core/formats/onnx/opsets.h"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace tenon::onnx {
namespace {

using Versions = std::map<std::string_view, int64_t>;

// ONNX binds a domain that is listed twice to the higher version.
Versions VersionsOf(std::span<const OpsetMessage> opsets) {
  Versions versions;
  for (const OpsetMessage& opset : opsets) {
    versions[opset.domain] = std::max(versions[opset.domain], opset.version);
  }
  return versions;
}

void Assign(std::span<NodeMessage> nodes, const Versions& own, const Versions& inherited) {
  for (NodeMessage& node : nodes) {
    for (const Versions* versions : {&inherited, &own}) {
      if (const auto found = versions->find(node.domain); found != versions->end()) {
        node.opset = found->second;
      }
    }
    for (AttributeMessage& attribute : node.attributes) {
      for (GraphMessage& graph : attribute.graphs) Assign(graph.nodes, own, inherited);
    }
  }
}

// Only ONNX gives a new meaning a new version. com.microsoft changes in place, and files state any
// number for it; a user's operators have no versions.
int64_t NewestVersion(std::string_view domain) {
  if (domain.empty()) return kNewestOpset;
  return domain == "ai.onnx.preview" ? 1 : std::numeric_limits<int64_t>::max();
}

absl::Status CheckOpset(const NodeMessage& node) {
  if (node.domain.empty() && node.opset <= 0) {
    return InvalidError("it is cut off or incomplete: it has no opset for ONNX's operators");
  }
  if (!HasLaterOpset(node)) return absl::OkStatus();
  const int64_t newest = NewestVersion(node.domain);
  return UnsupportedError("opset ", node.opset, node.domain.empty() ? "" : " of ", node.domain,
                          " is later than ", newest, ", the newest that is supported; the load ",
                          "option assume_newest_opset (--assume-newest-opset) reads it as ",
                          newest);
}

}  // namespace

void AssignOpsets(ModelMessage& model) {
  const Versions versions = VersionsOf(model.opsets);
  if (model.graph) Assign(model.graph->nodes, versions, {});
  for (FunctionMessage& function : model.functions) {
    const Versions own = VersionsOf(function.opsets);
    Assign(function.nodes, own, versions);
    for (AttributeMessage& attribute : function.defaults) {
      for (GraphMessage& graph : attribute.graphs) Assign(graph.nodes, own, versions);
    }
  }
}

bool HasLaterOpset(const NodeMessage& node) { return node.opset > NewestVersion(node.domain); }

absl::Status CheckOpsets(const GraphMessage& graph) {
  absl::Status status;
  const auto note = [&](const absl::Status& found) {
    if (status.ok() || absl::IsInvalidArgument(found)) status = found;
  };
  for (const NodeMessage& node : graph.nodes) {
    note(CheckOpset(node));
    for (const AttributeMessage& attribute : node.attributes) {
      for (const GraphMessage& body : attribute.graphs) note(CheckOpsets(body));
    }
  }
  return status;
}

}  // namespace tenon::onnx
