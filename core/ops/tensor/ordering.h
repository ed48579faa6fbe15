// Operators that go along an axis in order, or put it in order: CumSum, CumProd, TopK and Unique.
// All have AxisParams; Unique's axis is -1 for the flattened input. NaN sorts above all else.
#ifndef TENON_CORE_OPS_TENSOR_ORDERING_H_
#define TENON_CORE_OPS_TENSOR_ORDERING_H_

#include <span>

#include "core/ops/tensor/movement.h"

namespace tenon {

std::span<const OpDef> OrderingOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_ORDERING_H_
