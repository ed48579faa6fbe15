// Remap(src, map, dst?), RemapBackwardData(map, dy) and RemapBackwardMap(src, map, dy). The map is
// f32 (N or 1, height, width, 2), x then y, in source pixels with whole numbers at pixel centres.
#ifndef TENON_CORE_OPS_IMAGE_REMAP_H_
#define TENON_CORE_OPS_IMAGE_REMAP_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> RemapOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_REMAP_H_
