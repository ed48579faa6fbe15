// Resize(X, roi?, scales?, sizes?): ONNX's, with the mode `area` and the attribute `round_passes`.
#ifndef TENON_CORE_OPS_IMAGE_RESIZE_H_
#define TENON_CORE_OPS_IMAGE_RESIZE_H_

#include <array>
#include <span>

#include "core/ops/image/axis_filter.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

struct ResizeParams {
  std::array<AxisFilter, kMaxRank> axes;
  FilterKind kind = FilterKind::kNearest;
  float extrapolation_value = 0;
  // Each axis's pass is rounded to integer codes. The last axis has the first pass, unless...
  bool round_passes = false;
  bool rows_first = false;  // ...the passes run from the first axis to the last.
  // Each pass's sum is multiplied by this before it is rounded. Linear and area weights often give
  // exact ties, which must go the same way in f32 as in f64: two that did not would be two codes.
  double tie_breaker = 1;
};

std::span<const OpDef> ResizeOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_RESIZE_H_
