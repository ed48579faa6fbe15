// An output's dtype where `infer` cannot be asked, because not even the inputs' ranks are known.
#ifndef TENON_CORE_GRAPH_IR_DTYPE_RULES_H_
#define TENON_CORE_GRAPH_IR_DTYPE_RULES_H_

#include <cstddef>
#include <span>

#include "core/graph/ir/value_types.h"

namespace tenon {

// Has no shape. Not for a composite operator, or for one with subgraphs.
ValueType OutputType(const Operator& op, std::span<const ValueType> inputs, size_t output);

}  // namespace tenon

#endif  // TENON_CORE_GRAPH_IR_DTYPE_RULES_H_
