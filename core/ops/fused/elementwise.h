// The private FusedElementwise, which runs the elementwise program in its attribute `program`.
#ifndef TENON_CORE_OPS_FUSED_ELEMENTWISE_H_
#define TENON_CORE_OPS_FUSED_ELEMENTWISE_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> FusedElementwiseOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_ELEMENTWISE_H_
