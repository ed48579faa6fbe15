// Casts a value of any kind, where Cast itself takes only a tensor.
#ifndef TENON_CORE_GRAPH_PASSES_CONVERSION_H_
#define TENON_CORE_GRAPH_PASSES_CONVERSION_H_

#include <string>

#include "core/graph/ir/graph.h"
#include "core/graph/ir/value_types.h"

namespace tenon {

// Appends the nodes that give `source` the dtype of `target`, whose kind it must have already.
absl::StatusOr<ValueId> AppendConversion(Graph& graph, ValueId source, ValueType target,
                                         const std::string& name);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_PASSES_CONVERSION_H_
