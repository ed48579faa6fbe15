// BatchNormalization and LayerNormalization. Y keeps X's stride order.
#ifndef TENON_CORE_OPS_NN_NORMALIZATION_H_
#define TENON_CORE_OPS_NN_NORMALIZATION_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// (X, scale, B, input_mean, input_var) -> (Y, running_mean?, running_var?). The channels are axis
// 1, and an X of rank 1 has one channel.
struct BatchNormParams {
  int64_t channels = 0;
  float epsilon = 0;
  float momentum = 0;
  bool training = false;
};

// (X, Scale, B?) -> (Y, Mean?, InvStdDev?). Scale and B broadcast to X.
struct LayerNormParams {
  int axis = 0;         // The first of the normalised axes, which run to the last.
  int64_t rows = 0;     // The product of the axes before it.
  int64_t columns = 0;  // The product of the rest.
  float epsilon = 0;
};

std::span<const OpDef> NormalizationOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_NORMALIZATION_H_
