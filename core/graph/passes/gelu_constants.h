// A half-precision file has the constants of a spelled-out GELU rounded to three digits, which
// makes it another function than the one that its exporter meant and that the passes fuse.
#ifndef TENON_CORE_GRAPH_PASSES_GELU_CONSTANTS_H_
#define TENON_CORE_GRAPH_PASSES_GELU_CONSTANTS_H_

#include <unordered_map>

#include "core/graph/ir/graph.h"

namespace tenon {

// Gives them back the precision of f32. `stored_as` has the dtype that each widened constant had.
absl::Status RestoreGeluConstants(Graph& graph, const std::unordered_map<ValueId, DType>& stored_as,
                                  const AllocatorPtr& allocator);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_GELU_CONSTANTS_H_
