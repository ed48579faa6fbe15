// Operators whose outputs are input 0 through other strides: Identity, Reshape, Flatten, Squeeze,
// Unsqueeze, Transpose, Slice, Expand and Split. Their parameters are private, since OpDef::alias
// says all that a kernel needs. Where it gives nothing, elements are copied in row-major order.
#ifndef TENON_CORE_OPS_TENSOR_VIEWS_H_
#define TENON_CORE_OPS_TENSOR_VIEWS_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> ReshapeOps();
std::span<const OpDef> SliceOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_VIEWS_H_
