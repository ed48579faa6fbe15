// State that a Runner carries from run to run, such as a language model's key-value cache.
#ifndef TENON_STATE_H_
#define TENON_STATE_H_

#include "tenon/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

// An output, and the input that it becomes in the next run.
typedef struct tenon_state_pair {
  const char* input;
  const char* output;
} tenon_state_pair;

typedef struct tenon_state_options {
  size_t struct_size;
  // With none, they are found by their names: "past_key_values.X" and "present.X", "past_X" and
  // "present_X", "state" and "stateN", "X_in" and "X_out", "X" and "new_X", and the like.
  const tenon_state_pair* pairs;
  size_t pair_count;
  // The positions that a cache has room for. It is needed if any state grows. A run that would go
  // past it fails with TENON_LIMIT_EXCEEDED.
  size_t capacity;
} tenon_state_options;

// From now on, runs neither take those inputs nor give those outputs. State starts empty, or as
// zeros where its shape is fixed. A run that fails or is cancelled leaves it as it was, and so do
// warming, tuning and trimming. Calling this again drops the state.
TENON_API tenon_status tenon_runner_keep_state(tenon_runner* runner,
                                               const tenon_state_options* options);

// Back to the start, where the batch may change. The memory stays.
TENON_API tenon_status tenon_runner_reset_state(tenon_runner* runner);

// Keeps the first `length` positions of each cache. A cross-attention cache stays whole. Recurrent
// state has no positions, so a Runner that has any refuses.
TENON_API tenon_status tenon_runner_truncate_state(tenon_runner* runner, size_t length);

typedef struct tenon_state_info {
  size_t struct_size;
  size_t pair_count;  // 0 for a Runner that keeps no state.
  size_t length;      // The positions in the caches that grow.
  size_t capacity;
} tenon_state_info;

TENON_API tenon_status tenon_runner_describe_state(const tenon_runner* runner,
                                                   tenon_state_info* info);

// The names last as long as the Runner.
TENON_API tenon_status tenon_runner_state_pair(const tenon_runner* runner, size_t index,
                                               tenon_state_pair* pair);

// The state for the input of that name. The view may have gaps, and is f32 for a half-precision
// cache. It lasts until the Runner is next changed or run, and must not be given to that run.
TENON_API tenon_status tenon_runner_get_state(const tenon_runner* runner, const char* name,
                                              tenon_view* view);

// Replaces it by a copy of the view, which has the input's dtype or the state's.
TENON_API tenon_status tenon_runner_set_state(tenon_runner* runner, const char* name,
                                              const tenon_view* view);

#ifdef __cplusplus
}
#endif

#endif  // TENON_STATE_H_
