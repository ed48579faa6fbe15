// Narrows a language model's logits to those of the last position.
#ifndef TENON_CORE_GRAPH_PASSES_LAST_POSITION_H_
#define TENON_CORE_GRAPH_PASSES_LAST_POSITION_H_

#include "core/base/allocator.h"
#include "core/graph/ir/graph.h"

namespace tenon {

// The output "logits" gets a length of 1 on its last axis but one. The cut is made before the
// product that gives it, if only elementwise nodes follow that.
absl::Status KeepLastLogits(Graph& graph, const AllocatorPtr& allocator);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_LAST_POSITION_H_
