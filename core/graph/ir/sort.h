// Puts nodes in an order in which they can run, in linear time and without recursion.
#ifndef TENON_CORE_GRAPH_IR_SORT_H_
#define TENON_CORE_GRAPH_IR_SORT_H_

#include "core/graph/ir/graph.h"

namespace tenon {

// A node moves only to come before one that needs it. Refuses a cycle and names a node on it.
absl::Status SortNodes(Graph& graph);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_SORT_H_
