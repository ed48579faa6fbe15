// Operators on points: FitTransform(from, to), ConvexHull(points, lengths?) and
// MinAreaRect(points, lengths?). `lengths` cuts the points into sets, as FindContours gives them.
#ifndef TENON_CORE_OPS_IMAGE_GEOMETRY_H_
#define TENON_CORE_OPS_IMAGE_GEOMETRY_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// In the order of the attribute's choices.
enum class TransformKind { kSimilarity, kAffine, kPerspective };

std::span<const OpDef> GeometryOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_GEOMETRY_H_
