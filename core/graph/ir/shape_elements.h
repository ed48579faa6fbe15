// Follows lengths through the lists that exporters build from them, as in the Shape, Gather,
// Unsqueeze and Concat before a Reshape.
#ifndef TENON_CORE_GRAPH_IR_SHAPE_ELEMENTS_H_
#define TENON_CORE_GRAPH_IR_SHAPE_ELEMENTS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/graph/ir/value_types.h"

namespace tenon {

// The pads of every axis are the longest list that shapes an output.
inline constexpr int64_t kMostElements = int64_t{2} * kMaxRank;

bool IsShortList(DType dtype, const Dims& shape);

// ValueType::elements for an output of a node whose problem is resolved.
std::vector<int64_t> OutputElements(const TypeInference& inference, const Node& node,
                                    const Problem& problem, size_t output);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_SHAPE_ELEMENTS_H_
