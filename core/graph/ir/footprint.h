// Estimates of the heap memory that a graph's bookkeeping takes, for the memory limit. Constants
// are left out, as the allocator counts those itself.
#ifndef TENON_CORE_GRAPH_IR_FOOTPRINT_H_
#define TENON_CORE_GRAPH_IR_FOOTPRINT_H_

#include <cstddef>

#include "core/graph/ir/graph.h"

namespace tenon {

size_t Footprint(const Operator& op);
// With the nodes that it replaced, and its subgraphs.
size_t Footprint(const Node& node);
size_t Footprint(const Graph& graph);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_FOOTPRINT_H_
