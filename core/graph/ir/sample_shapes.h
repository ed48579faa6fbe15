// Shapes that are known at load, for choosing how to pack weights.
#ifndef TENON_CORE_GRAPH_IR_SAMPLE_SHAPES_H_
#define TENON_CORE_GRAPH_IR_SAMPLE_SHAPES_H_

#include <vector>

#include "core/graph/ir/graph.h"

namespace tenon {

// The shape of each value for a batch of one, where the inputs fix all their other dimensions and
// no shape on the way depends on computed values. Otherwise it is empty.
std::vector<Dims> SampleShapes(const Graph& graph);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_SAMPLE_SHAPES_H_
