#include <numeric>
#include <vector>

#include "core/graph/passes/passes.h"

namespace tenon {
namespace {

bool PassesInputOn(const Rewriter& rewriter, const Node& node) {
  if (!Is(node, "Dropout")) return Is(node, "Identity");
  const ValueId training = InputOf(node, 2);
  const bool mask_is_read = node.outputs.size() > 1 && rewriter.Readers(node.outputs[1]) != 0;
  return !mask_is_read && (training == kNoValue || rewriter.Scalar(training, 1) == 0.0);
}

}  // namespace

void RemoveIdentities(Rewriter& rewriter) {
  std::vector<ValueId> sources(rewriter.graph().values.size());
  std::iota(sources.begin(), sources.end(), 0);
  for (Node& node : rewriter.nodes()) {
    // A fused node's originals would go on reading the old values.
    if (!node.replaced.empty()) continue;
    for (ValueId& input : node.inputs) {
      if (input != kNoValue) rewriter.Redirect(input, sources[input]);
    }
    if (PassesInputOn(rewriter, node)) sources[node.outputs[0]] = node.inputs[0];
  }
  for (Port& port : rewriter.outputs()) rewriter.Redirect(port.value, sources[port.value]);
  RemoveDeadNodes(rewriter);
}

}  // namespace tenon
