// Col2Im and DeformConv, which have ConvParams. Col2Im's window slides over its output.
#ifndef TENON_CORE_OPS_NN_PATCHES_H_
#define TENON_CORE_OPS_NN_PATCHES_H_

#include <span>

#include "core/ops/nn/conv.h"

namespace tenon {

std::span<const OpDef> PatchOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_PATCHES_H_
