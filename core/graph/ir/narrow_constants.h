// Large f16 and bf16 constants stay as the file has them for as long as they can. The Cast that
// widens one is left in the graph, until a pass needs its values or a step packs them.
#ifndef TENON_CORE_GRAPH_IR_NARROW_CONSTANTS_H_
#define TENON_CORE_GRAPH_IR_NARROW_CONSTANTS_H_

#include "core/graph/ir/graph.h"

namespace tenon {

// Whether a constant is worth holding in a narrow dtype. Vectors, such as biases, never are.
inline bool IsLargeConstant(const View& constant) {
  return constant.rank() >= 2 && constant.count() >= 4096;
}

inline bool IsLargeHalfConstant(const View& constant) {
  return kHalfFloats.contains(constant.dtype) && IsLargeConstant(constant);
}

inline bool IsDeferredCast(const Graph& graph, const Node& node) {
  return node.op.valid() && node.op.name() == "Cast" && node.op.Type("to") == DType::kF32 &&
         node.inputs[0] != kNoValue &&
         IsLargeHalfConstant(graph.values[node.inputs[0]].constant.view());
}

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_NARROW_CONSTANTS_H_
