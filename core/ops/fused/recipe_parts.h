// Private operators that decompositions need because an operand's rank is not known until a run.
//
// MoveAxis is a view with one axis in another place, and leaves a vector as it is. SplitHeads is a
// view of either form in heads.h as the split one.
#ifndef TENON_CORE_OPS_FUSED_RECIPE_PARTS_H_
#define TENON_CORE_OPS_FUSED_RECIPE_PARTS_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// KeyMask turns a mask of ONNX Runtime's attention operators into what is added to the scores, as
// (batch, 1, queries or 1, keys): 0, or `filter` for a key that is padding. The other inputs give
// only their lengths, from the last axis but one.
struct KeyMaskParams {
  enum Input : size_t { kMask, kQuery, kKey, kPastKey };
  enum class Form {
    kNone,           // (batch or 1, 1), which hides nothing.
    kEnds,           // (batch), or the start of (3 * batch + 2): each sample's count of keys.
    kEndsAndStarts,  // (2 * batch)
    kByKey,          // (batch, keys), positive for a key that is seen.
    kByQuery,        // (batch, queries, keys), likewise.
  };

  Form form = Form::kNone;
  float filter = 0;
  // Query i gets the lowest f32 for the keys after past_keys + i. The last one sees them all.
  bool causal = false;
  int64_t past_keys = 0;
};

std::span<const OpDef> RecipePartOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_RECIPE_PARTS_H_
