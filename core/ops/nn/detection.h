// The operators of detection heads: NonMaxSuppression and RoiAlign.
#ifndef TENON_CORE_OPS_NN_DETECTION_H_
#define TENON_CORE_OPS_NN_DETECTION_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

struct SuppressionParams {
  int64_t most_per_class = 0;  // No more than there are boxes.
};

std::span<const OpDef> DetectionOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_DETECTION_H_
