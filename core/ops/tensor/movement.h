// Operators that copy elements to new places: Concat, Pad, Tile, Gather, GatherElements and
// Relayout.
#ifndef TENON_CORE_OPS_TENSOR_MOVEMENT_H_
#define TENON_CORE_OPS_TENSOR_MOVEMENT_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// Of Concat, Gather and GatherElements.
struct AxisParams {
  int axis = 0;  // Never negative.
};

enum class PadMode { kConstant, kReflect, kEdge, kWrap };

// Pad(data, pads, constant_value?, axes?). A negative pad crops, before anything is added.
struct PadParams {
  PadMode mode = PadMode::kConstant;
  Dims begin;  // For every axis of the data.
  Dims end;
};

// Checks that input 1 can index single elements of input 0 along `axis`, and sets AxisParams.
absl::Status ResolveElementIndices(Problem& problem);

std::span<const OpDef> MovementOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_MOVEMENT_H_
