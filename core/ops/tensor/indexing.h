// Operators that move elements to places that an index, a mask or a block size names.
//
// ScatterElements, OneHot and Compress have AxisParams; Compress's axis is -1 for the flattened
// input. ScatterND, GatherND, ReverseSequence and EyeLike read their attributes as they are.
#ifndef TENON_CORE_OPS_TENSOR_INDEXING_H_
#define TENON_CORE_OPS_TENSOR_INDEXING_H_

#include <span>

#include "core/ops/tensor/movement.h"

namespace tenon {

// In the order of the `reduction` attribute's choices.
enum class ScatterReduction { kNone, kAdd, kMul, kMax, kMin, kMean };

// DepthToSpace and SpaceToDepth.
struct BlockParams {
  // The deep tensor (N, C * size * size, H, W) and the wide one (N, C, H * size, W * size), each
  // seen as (N, C, H, size, W, size).
  Layout Deep(const Layout& deep) const;
  Layout Wide(const Layout& wide) const;

  int64_t size = 1;
  bool channel_major = false;  // The mode CRD.
  bool to_space = false;
};

std::span<const OpDef> IndexingOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_INDEXING_H_
