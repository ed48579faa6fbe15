// Softmax, LogSoftmax and Hardmax along one axis. The output keeps the input's stride order.
#ifndef TENON_CORE_OPS_NN_SOFTMAX_H_
#define TENON_CORE_OPS_NN_SOFTMAX_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

struct SoftmaxParams {
  int axis = 0;  // Never negative.
  bool log = false;
};

std::span<const OpDef> SoftmaxOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_SOFTMAX_H_
