// Operators that read shapes or make tensors from them: Shape, Size, ConstantOfShape, Range and
// NonZero.
#ifndef TENON_CORE_OPS_TENSOR_SHAPE_H_
#define TENON_CORE_OPS_TENSOR_SHAPE_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// Of Shape and Size.
struct ShapeParams {
  Dims values;  // The result.
};

std::span<const OpDef> ShapeOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_SHAPE_H_
