// Turns Gather(Cast(table)) into Cast(Gather(table)), and the same for DequantizeLinear, so that an
// embedding's table stays as small as the file has it.
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/graph/passes/passes.h"
#include "core/ops/quantized/quantize.h"

namespace tenon {
namespace {

// Whether it treats each element of a large constant alike, wherever that lies.
bool WidensTable(const Graph& graph, const Node& node) {
  if (!Is(node, "DequantizeLinear")) return IsDeferredCast(graph, node);
  const auto constant = [&](size_t input) {
    return InputOf(node, input) == kNoValue ? View()
                                            : graph.values[node.inputs[input]].constant.view();
  };
  return kByteCodes.contains(constant(0).dtype) && IsLargeConstant(constant(0)) &&
         constant(1).present() && constant(1).count() == 1 && node.op.Int("block_size") == 0;
}

// Any other reader would have the whole table widened, and the narrow one would be held as well.
bool LeavesNarrow(const Node& reader, size_t input) {
  return Is(reader, "Gather") || Is(reader, "Transpose") ||
         (input == 1 && (Is(reader, "MatMul") || Is(reader, "Gemm")));
}

}  // namespace

void GatherNarrowTables(Graph& graph) {
  std::unordered_map<ValueId, Node> wideners;  // By result.
  for (const Node& node : graph.nodes) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!wideners.empty() && !LeavesNarrow(node, i)) wideners.erase(node.inputs[i]);
    }
    if (WidensTable(graph, node)) wideners.emplace(node.outputs[0], node);
  }
  if (wideners.empty()) return;
  for (Node& node : std::exchange(graph.nodes, {})) {
    const auto found = Is(node, "Gather") ? wideners.find(node.inputs[0]) : wideners.end();
    if (found == wideners.end()) {
      graph.nodes.push_back(std::move(node));
      continue;
    }
    const auto rows = static_cast<ValueId>(graph.values.size());
    graph.values.push_back({absl::StrCat(graph.values[node.outputs[0]].name, "/narrow")});
    Node widen = found->second;
    node.inputs[0] = std::exchange(widen.inputs[0], rows);
    widen.outputs = std::exchange(node.outputs, {rows});
    graph.nodes.push_back(std::move(node));
    graph.nodes.push_back(std::move(widen));
  }
}

}  // namespace tenon
