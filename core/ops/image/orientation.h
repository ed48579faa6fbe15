// Flip(src) and QuarterTurn(src). Both are views, so OpDef::alias says all that a kernel needs.
#ifndef TENON_CORE_OPS_IMAGE_ORIENTATION_H_
#define TENON_CORE_OPS_IMAGE_ORIENTATION_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> OrientationOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_ORIENTATION_H_
