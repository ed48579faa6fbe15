// Operators that have no kernel, because graph/decompose spells them in others. Their `infer`
// serves a single op; within a model, the parts validate themselves. One without it runs only
// there.
#ifndef TENON_CORE_OPS_FUSED_COMPOSITE_H_
#define TENON_CORE_OPS_FUSED_COMPOSITE_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> CompositeOps();

bool IsComposite(const OpDef& def);

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_COMPOSITE_H_
