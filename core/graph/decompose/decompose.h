// Spells each composite operator in others. Unlike the passes, this is never off.
#ifndef TENON_CORE_GRAPH_DECOMPOSE_DECOMPOSE_H_
#define TENON_CORE_GRAPH_DECOMPOSE_DECOMPOSE_H_

#include "core/graph/ir/graph.h"

namespace tenon {

absl::Status Decompose(Graph& graph, const AllocatorPtr& allocator);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_DECOMPOSE_DECOMPOSE_H_
