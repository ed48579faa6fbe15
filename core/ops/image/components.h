// ConnectedComponents(mask, values?) -> (statistics, labels?) and FindContours(mask) -> (points,
// lengths, holes?). Both list what they find in the order in which a scan of the rows meets it, and
// give coordinates with whole numbers at the pixels' edges.
#ifndef TENON_CORE_OPS_IMAGE_COMPONENTS_H_
#define TENON_CORE_OPS_IMAGE_COMPONENTS_H_

#include <cstdint>
#include <span>

#include "core/ops/image/image.h"

namespace tenon {

// The columns of `statistics`. The last is there only with `values`.
enum Statistic : uint8_t {
  kLeftEdge,
  kTopEdge,
  kRightEdge,
  kBottomEdge,
  kArea,
  kCentroidX,
  kCentroidY,
  kMeanValue
};

// In the order of the attribute's choices.
enum class ContourSet { kComponents, kOutermost, kAll };

struct ComponentParams {
  ImageFormat format = ImageFormat::kNhwc;
  bool joins_corners = true;
};

std::span<const OpDef> ComponentOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_COMPONENTS_H_
