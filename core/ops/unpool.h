// MaxUnpool: (X, I, output_shape?) -> output, zero but for each element of X at its index in I.
#ifndef TENON_CORE_OPS_UNPOOL_H_
#define TENON_CORE_OPS_UNPOOL_H_

#include <span>

#include "core/ops/op_def.h"

namespace tenon {

struct UnpoolParams {
  // I holds row-major positions in this shape, which the attributes give. As in ONNX's reference,
  // `output_shape` then adds zeros at the end of each axis.
  Dims indexed_shape;
};

std::span<const OpDef> UnpoolOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_UNPOOL_H_
