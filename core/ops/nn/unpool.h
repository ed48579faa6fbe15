// MaxUnpool: (X, I, output_shape?) -> output, zero but for each element of X at its index in I.
// The indices are row-major positions in the output.
#ifndef TENON_CORE_OPS_NN_UNPOOL_H_
#define TENON_CORE_OPS_NN_UNPOOL_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> UnpoolOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_UNPOOL_H_
