// The com.microsoft operators that ONNX Runtime's quantisers write and that need no kernel:
// graph/decompose_microsoft.cc spells them in standard ones. They run only within a model.
#ifndef TENON_CORE_OPS_MICROSOFT_H_
#define TENON_CORE_OPS_MICROSOFT_H_

#include <span>

#include "core/ops/op_def.h"

namespace tenon {

std::span<const OpDef> MicrosoftOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_MICROSOFT_H_
