// The operators that ONNX Runtime's optimisers and quantisers write and that need no kernel:
// graph/decompose spells them in others. They run only within a model.
#ifndef TENON_CORE_OPS_FUSED_MICROSOFT_H_
#define TENON_CORE_OPS_FUSED_MICROSOFT_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// All of the families below.
std::span<const OpDef> MicrosoftOps();

std::span<const OpDef> MicrosoftAttentionOps();
std::span<const OpDef> MicrosoftLayerOps();
std::span<const OpDef> MicrosoftNormalizationOps();
std::span<const OpDef> MicrosoftQuantizedOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_MICROSOFT_H_
