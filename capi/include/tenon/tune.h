// Choosing algorithms by measurement. The winners go to the context's tuning cache, and to its
// file if it has one. Tuning needs `keep_weights`, and is refused in reproducible mode.
#ifndef TENON_TUNE_H_
#define TENON_TUNE_H_

#include "tenon/op.h"
#include "tenon/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

// The outcome for one step. Its strings are valid during the callback.
typedef struct tenon_tune_step {
  size_t struct_size;
  size_t index;
  size_t count;  // Of steps. A model is gone through again if a winner changes a layout.
  const char* node;
  const char* op;
  const char* heuristic;  // The algorithm that runs without a cache.
  const char* winner;     // Another one only if it is faster by 3% or more.
  size_t candidate_count;
  // Median times; 0 if there was nothing to choose or the cache already had the answer.
  uint64_t heuristic_nanoseconds;
  uint64_t winner_nanoseconds;
} tenon_tune_step;

// A nonzero result stops the tuning with TENON_CANCELLED; the winners so far are kept.
typedef int32_t (*tenon_tune_callback)(void* user_data, const tenon_tune_step* step);

typedef struct tenon_tune_options {
  size_t struct_size;
  tenon_tune_callback progress;
  void* user_data;
} tenon_tune_options;

// Times the candidates on these inputs and on scratch outputs with the layouts of `outputs`, which
// are not written and need no `data`.
TENON_API tenon_status tenon_op_tune(tenon_op* op, const tenon_view* inputs, size_t input_count,
                                     const tenon_view* outputs, size_t output_count,
                                     const tenon_tune_options* options);

// Times each step's candidates on its real activations. Later runs use the winners, if they
// make the whole model faster. If not, each step is reported again with the heuristic's choice.
TENON_API tenon_status tenon_runner_tune(tenon_runner* runner, const tenon_named_view* inputs,
                                         size_t input_count, const tenon_tune_options* options);

#ifdef __cplusplus
}
#endif

#endif  // TENON_TUNE_H_
