// ConvTranspose: X (N, C, spatial...), W (C, M / groups, kernel...), B (M).
//
// It resolves to ConvParams. The window is that of the convolution being transposed, so it slides
// over Y: `window.input` is Y's spatial shape and `window.output` is X's.
#ifndef TENON_CORE_OPS_NN_CONV_TRANSPOSE_H_
#define TENON_CORE_OPS_NN_CONV_TRANSPOSE_H_

#include <span>

#include "core/ops/nn/conv.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> ConvTransposeOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_CONV_TRANSPOSE_H_
