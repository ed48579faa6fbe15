// Comparing what runs with the naive kernels: one op on chosen tensors, or each step of a model on
// its real activations. Both need `keep_weights`. A mismatch is a result, and the call is still
// TENON_OK.
#ifndef TENON_CHECK_H_
#define TENON_CHECK_H_

#include "tenon/op.h"
#include "tenon/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

// A float's error is (reference - got) over the larger of their magnitudes. Where an operator sums,
// the typical magnitude of the reference joins that maximum; docs/checker.md has the rules. An
// integer's error is in codes.
typedef struct tenon_check_errors {
  double largest;  // Infinite where a NaN or an infinity is on one side only.
  double mean;     // Of the absolute errors.
  double bias;     // The mean of the signed errors.
} tenon_check_errors;

typedef int32_t tenon_generator;
enum {
  TENON_GENERATOR_AUTO = 0,     // The view's values if it has `data`; else a spread for its dtype.
  TENON_GENERATOR_NORMAL = 1,   // With mean `a` and standard deviation `b`.
  TENON_GENERATOR_UNIFORM = 2,  // From `a` to `b`.
  TENON_GENERATOR_CONSTANT = 3  // `a` everywhere.
};

typedef struct tenon_check_input {
  // The dtype, shape and strides to run on, in the checker's own memory. Without `data`, `size` and
  // `offset` are ignored. Zeroed where the input is absent or one of the op's constants.
  tenon_view view;
  tenon_generator generator;
  double a;
  double b;
  // Nonzero mixes in zeros, extremes, NaN and infinities.
  int32_t special_values;
  int32_t batched;  // Nonzero: axis 0 counts samples, as it then does in every output.
} tenon_check_input;

typedef int32_t tenon_reference;
enum {
  TENON_REFERENCE_SAME = 0,        // Naive runs on the same layouts and dtypes.
  TENON_REFERENCE_CONTIGUOUS = 1,  // On dense copies.
  TENON_REFERENCE_F32 = 2          // On f32 copies of the f16 and bf16 tensors.
};

typedef struct tenon_check_options {
  size_t struct_size;
  const char* algorithm;  // By default, the one that the op would choose.
  uint64_t seed;
  tenon_reference reference;
  // Nonzero also demands the same bits from repeated runs, other thread counts and other batches,
  // wherever the algorithm's attributes promise them.
  int32_t stability;
  // Nonzero ends each buffer at an unreadable page, so that a stray read KILLS THE PROCESS. Stray
  // writes are reported without it.
  int32_t guard_pages;
  const tenon_check_errors* limits;  // Replace the defaults for every output.
  const char* limits_reason;         // Needed if a limit is wider than its default.
} tenon_check_options;

// Its strings are valid until this thread next checks or verifies.
typedef struct tenon_check_report {
  size_t struct_size;
  int32_t passed;
  const char* algorithm;
  tenon_check_errors errors;  // Of the output that came closest to its limits, or went past them.
  tenon_check_errors limits;
  const char* failure;  // The operator, algorithm, layouts, seed, index and both values; or "".
} tenon_check_report;

// Runs the algorithm and naive on copies, and compares the outputs, the inputs and the bytes around
// them. `outputs` give layouts and need no `data`; NULL, or a zeroed view, has them deduced.
TENON_API tenon_status tenon_op_check(const tenon_op* op, const tenon_check_input* inputs,
                                      size_t input_count, const tenon_view* outputs,
                                      size_t output_count, const tenon_check_options* options,
                                      tenon_check_report* report);

// The outcome for one step. Its strings are valid during the callback.
typedef struct tenon_verify_step {
  size_t struct_size;
  size_t index;
  size_t count;  // An estimate: fallbacks may not run, and loops repeat.
  const char* node;
  const char* op;
  const char* algorithm;
  int32_t passed;
  // Nonzero for the first step to make a NaN or an infinity from finite inputs.
  int32_t first_non_finite;
  tenon_check_errors errors;
  tenon_check_errors limits;
  const char* failure;  // Or "".
} tenon_verify_step;

// The outcome for one of the model's outputs. Its strings are valid during the callback.
typedef struct tenon_verify_output {
  size_t struct_size;
  const char* name;
  int32_t passed;
  double error;  // The largest difference from a whole naive run, over that run's largest value.
  double limit;
  const char* failure;  // Or "".
} tenon_verify_output;

// A nonzero result stops with TENON_CANCELLED.
typedef int32_t (*tenon_verify_callback)(void* user_data, const tenon_verify_step* step);
typedef void (*tenon_verify_output_callback)(void* user_data, const tenon_verify_output* output);

typedef struct tenon_verify_options {
  size_t struct_size;
  tenon_verify_callback progress;
  void* user_data;
  tenon_verify_output_callback on_output;  // After the last step, once for each output.
  void* output_user_data;
} tenon_verify_options;

// Its strings are valid until this thread next checks or verifies.
typedef struct tenon_verify_report {
  size_t struct_size;
  size_t step_count;
  size_t failed_count;  // Of steps and outputs together. The model passed if it is 0.
  // The first step that is off. Else, for the first output that failed, the node that it failed
  // by, or the output's own name. Or NULL.
  const char* first_failed_node;
  const char* failure;  // That one's; or "".
  // Or NULL. It is a failure only if it reaches or changes an output.
  const char* first_non_finite_node;
  size_t failed_output_count;
  const char* non_finite_input;  // The first input that holds a NaN or an infinity; or NULL.
} tenon_verify_report;

// Runs as tenon_runner_run does, and compares each step with the naive kernels of the original
// nodes that it stands for, so fusions are checked too. Then it compares the outputs with a whole
// naive run, and fails those that a NaN or an overflow reaches or changes.
TENON_API tenon_status tenon_runner_verify(tenon_runner* runner, const tenon_named_view* inputs,
                                           size_t input_count, const tenon_verify_options* options,
                                           tenon_verify_report* report);

#ifdef __cplusplus
}
#endif

#endif  // TENON_CHECK_H_
