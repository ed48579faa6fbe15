#include "core/runtime/deferred_casts.h"

#include <utility>
#include <vector>

#include "core/graph/ir/narrow_constants.h"
#include "core/select/single_op.h"

namespace tenon {

DeferredCasts::DeferredCasts(Graph& graph, ContextPtr context, Backend backend)
    : graph_(graph), context_(std::move(context)), backend_(backend) {
  std::erase_if(graph.nodes, [&](const Node& node) {
    if (!IsDeferredCast(graph, node)) return false;
    casts_[node.outputs[0]] = {node.op, graph.values[node.inputs[0]].constant};
    return true;
  });
}

void DeferredCasts::Describe(ValueTypes& types) const {
  for (const auto& [result, cast] : casts_) {
    types[result] = {.dtype = DType::kF32, .shape = cast.source.view().shape};
  }
}

absl::Status DeferredCasts::Run(std::span<const ValueId> values) {
  for (const ValueId value : values) {
    const auto entry = casts_.extract(value);
    if (entry.empty()) continue;
    const auto& [op, source] = entry.mapped();
    TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> results,
                           Evaluate(context_, op, {&source.view(), 1}, 1, {.backend = backend_}));
    graph_.values[value].constant = results[0];
  }
  return absl::OkStatus();
}

}  // namespace tenon
