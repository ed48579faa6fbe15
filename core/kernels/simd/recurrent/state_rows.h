// One token's effect on one head of LinearAttention.
#ifndef TENON_CORE_KERNELS_SIMD_RECURRENT_STATE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_RECURRENT_STATE_ROWS_H_

#include <cstdint>

#include "core/kernels/simd/common/rows.h"

namespace tenon::simd {

struct StateUpdate {
  int64_t key_size = 0;
  int64_t value_size = 0;
  float* state = nullptr;  // A dense row for each element of a key.
  const float* key = nullptr;
  const float* value = nullptr;
  const float* decay = nullptr;  // Logarithms, or null.
  int64_t decay_stride = 0;      // 0 or 1.
  const float* beta = nullptr;   // Null without the delta rule.
  int64_t query_count = 0;
  ConstRows queries;
  float scale = 1;
  Rows results;
};

// `scratch` has room for a key.
void UpdateState(const StateUpdate& update, float* scratch);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_RECURRENT_STATE_ROWS_H_
