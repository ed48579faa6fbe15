// MaxPool, AveragePool, LpPool and their global forms, which resolve to one window over the whole
// input.
#ifndef TENON_CORE_OPS_NN_POOL_H_
#define TENON_CORE_OPS_NN_POOL_H_

#include <cstdint>
#include <span>

#include "core/ops/nn/window.h"
#include "core/ops/schema/op_def.h"

namespace tenon {

enum class PoolKind { kMax, kAverage, kLp };

struct PoolParams {
  PoolKind kind = PoolKind::kMax;
  int64_t batch = 0;
  int64_t channels = 0;
  Window window;
  bool count_include_pad = false;
  // MaxPool's second output numbers the spatial positions with the first axis fastest.
  bool column_major_indices = false;
  int64_t p = 0;  // The order of LpPool's norm.
};

std::span<const OpDef> PoolOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_POOL_H_
