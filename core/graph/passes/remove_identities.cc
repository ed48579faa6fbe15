// Removes the nodes whose result is there already.
#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "core/graph/passes/passes.h"
#include "core/ops/schema/symbols.h"

namespace tenon {
namespace {

bool PassesInputOn(const Rewriter& rewriter, const Node& node) {
  if (!Is(node, "Dropout")) return Is(node, "Identity");
  const ValueId training = InputOf(node, 2);
  const bool mask_is_read = node.outputs.size() > 1 && rewriter.Readers(node.outputs[1]) != 0;
  return !mask_is_read && (training == kNoValue || rewriter.Scalar(training, 1) == 0.0);
}

// `repeated` gives the earlier value that a node's first output equals, or that output itself.
void ForwardValues(Rewriter& rewriter, absl::FunctionRef<ValueId(const Node&)> repeated) {
  std::vector<ValueId> sources(rewriter.graph().values.size());
  std::iota(sources.begin(), sources.end(), 0);
  for (Node& node : rewriter.nodes()) {
    // A fused node's originals would go on reading the old values.
    if (!node.op.valid() || !node.replaced.empty()) continue;
    for (ValueId& input : node.inputs) {
      if (input != kNoValue) rewriter.Redirect(input, sources[input]);
    }
    sources[node.outputs[0]] = repeated(node);
  }
  for (Port& port : rewriter.outputs()) rewriter.Redirect(port.value, sources[port.value]);
  RemoveDeadNodes(rewriter);
}

}  // namespace

void RemoveIdentities(Rewriter& rewriter) {
  ForwardValues(rewriter, [&](const Node& node) {
    return PassesInputOn(rewriter, node) ? node.inputs[0] : node.outputs[0];
  });
}

absl::Status MergeShapeLists(Rewriter& rewriter) {
  const auto holds_lengths = [](const ValueType& type) { return HasSymbols(type.elements); };
  if (std::ranges::none_of(rewriter.types().types(), holds_lengths)) return absl::OkStatus();
  // A graph's output is not at hand while planning, so it must stand in for no other list.
  std::vector<bool> is_output(rewriter.graph().values.size());
  for (const Port& port : rewriter.outputs()) is_output[port.value] = true;
  std::map<std::pair<int, std::vector<int64_t>>, ValueId> first;
  ForwardValues(rewriter, [&](const Node& node) {
    const ValueId value = node.outputs[0];
    const ValueType& type = rewriter.types().types()[value];
    if (!type.shape || type.elements.empty() || is_output[value] ||
        std::ranges::count(type.elements, kUnknown) != 0)
      return value;
    return first.try_emplace({type.shape->size(), type.elements}, value).first->second;
  });
  return absl::OkStatus();
}

}  // namespace tenon
