// Einsum. The equation is resolved to a nest of loops: one for each output axis, in order, and then
// one for each letter or axis of the ellipsis that is summed over.
#ifndef TENON_CORE_OPS_NN_EINSUM_H_
#define TENON_CORE_OPS_NN_EINSUM_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/ops/schema/op_def.h"

namespace tenon {

struct EinsumParams {
  static constexpr int kMaxLoops = 2 * 26 + kMaxRank;

  std::vector<int64_t> lengths;  // Of each loop.
  // For each input, the loop that indexes each of its axes. An axis of length 1 broadcasts.
  std::vector<Dims> input_loops;
};

std::span<const OpDef> EinsumOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_EINSUM_H_
