// ONNX's GridSample(X, grid). Its paddings are Remap's borders: each tap is clamped or reflected on
// its own, and nearest rounds first.
#ifndef TENON_CORE_OPS_IMAGE_GRID_SAMPLE_H_
#define TENON_CORE_OPS_IMAGE_GRID_SAMPLE_H_

#include <span>

#include "core/ops/image/image.h"

namespace tenon {

struct GridSampleParams {
  SamplingParams sampling;
  // A coordinate g on an axis of length L is at ((g + 1) * (L - 1)) / 2 pixels if this is set, and
  // otherwise at ((g + 1) * L - 1) / 2. That is worked out in f32 unless the grid is f64.
  bool align_corners = false;
};

std::span<const OpDef> GridSampleOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_GRID_SAMPLE_H_
