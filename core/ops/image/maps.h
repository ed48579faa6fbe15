// Operators that make maps for Remap: UndistortMap(camera_matrix, coefficients, new_camera_matrix?,
// rotation?) from a calibration in OpenCV's terms, and JoinMap(x, y) from separate planes.
#ifndef TENON_CORE_OPS_IMAGE_MAPS_H_
#define TENON_CORE_OPS_IMAGE_MAPS_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// In the order of the attribute's choices.
enum class LensModel { kPinhole, kFisheye };

std::span<const OpDef> MapOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_MAPS_H_
