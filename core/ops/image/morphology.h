// Threshold(src), which makes a mask, and Dilate(src) and Erode(src), which grow and shrink one.
#ifndef TENON_CORE_OPS_IMAGE_MORPHOLOGY_H_
#define TENON_CORE_OPS_IMAGE_MORPHOLOGY_H_

#include <cstdint>
#include <span>

#include "core/base/counted.h"
#include "core/ops/image/image.h"

namespace tenon {

struct ThresholdParams {
  float threshold = 0;
  uint8_t above = 0;
  uint8_t otherwise = 0;
  ImageFormat format = ImageFormat::kNhwc;
};

struct MorphologyParams {
  // One row of the structuring element, as offsets from the output pixel. It includes column 0.
  struct Row {
    int64_t y = 0;
    int64_t first_x = 0;
    int64_t last_x = 0;
  };

  // From the top. Away from row 0, none reaches further than the one before it.
  CountedWhenLong<Row> element;
  bool dilates = false;
  ImageFormat format = ImageFormat::kNhwc;
};

std::span<const OpDef> MorphologyOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_MORPHOLOGY_H_
