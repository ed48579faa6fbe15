// Operators that make maps for Remap: UndistortMap(camera_matrix, coefficients, new_camera_matrix?,
// rotation?) from a calibration in OpenCV's terms, and JoinMap(x, y) from separate planes.
// ToRawFrame(points, map?) takes single points through one.
#ifndef TENON_CORE_OPS_IMAGE_MAPS_H_
#define TENON_CORE_OPS_IMAGE_MAPS_H_

#include <array>
#include <span>

#include "core/ops/image/image.h"
#include "core/tensor/view.h"

namespace tenon {

// In the order of the attribute's choices.
enum class LensModel { kPinhole, kFisheye };

// Validates an input that is one image's map.
absl::StatusOr<ImageSize> ResolveLensMap(const View& map);

// What such a map holds between its pixels' centres. It goes on straight beyond its edges. Kernels
// share this, since a last place can decide whether a point is in the frame.
std::array<float, 2> MapAt(const View& map, float x, float y);

std::span<const OpDef> MapOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_MAPS_H_
