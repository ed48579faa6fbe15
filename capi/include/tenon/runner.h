// One thread's state for running a model: its plan, arena and outputs.
#ifndef TENON_RUNNER_H_
#define TENON_RUNNER_H_

#include "tenon/model.h"
#include "tenon/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_runner tenon_runner;

typedef struct tenon_runner_options {
  size_t struct_size;
  int32_t threads;     // Capped by the context, which is the default. 1 starts no thread.
  int32_t time_steps;  // Nonzero measures each step, for tenon_runner_step.
} tenon_runner_options;

TENON_API tenon_status tenon_runner_create(const tenon_model* model,
                                           const tenon_runner_options* options,
                                           tenon_runner** runner);
TENON_API void tenon_runner_release(tenon_runner* runner);

// Runs on every input of the model, given in any order and with any strides. A scalar may have the
// shape [1]. A run on the same layouts as the one before allocates nothing, unless the model has
// sequences or shapes that depend on data. An input may be an output of the run before. A failed
// run leaves no outputs.
TENON_API tenon_status tenon_runner_run(tenon_runner* runner, const tenon_named_view* inputs,
                                        size_t input_count);

// Also writes the named outputs to the caller's buffers. These must have the dtype and shape that
// the run gives, and the range of bytes that each spans must meet no other operand's.
TENON_API tenon_status tenon_runner_run_into(tenon_runner* runner, const tenon_named_view* inputs,
                                             size_t input_count, const tenon_named_view* outputs,
                                             size_t output_count);

// A dense buffer of the Runner's own, in the input's declared dtype, for the caller to fill. Every
// run that is not given the input then reads it. It keeps its place and contents until this is
// called with another shape, which zeroes it.
TENON_API tenon_status tenon_runner_input_buffer(tenon_runner* runner, const char* name,
                                                 int32_t rank, const int64_t* shape,
                                                 tenon_view* view);

// An output of the latest run that did not go to the caller's buffer: dense, row-major, and valid
// until the Runner is next run, warmed, trimmed or released.
TENON_API tenon_status tenon_runner_output(const tenon_runner* runner, const char* name,
                                           tenon_view* view);

// Moves such an output out of the Runner, without a copy.
TENON_API tenon_status tenon_runner_take_output(tenon_runner* runner, const char* name,
                                                tenon_tensor** tensor);

// Reserves memory and starts threads by running once on zeros of these shapes, which should be the
// largest to come. An input that is not listed is the Runner's own, if it has one, and otherwise
// zeros of its declared shape. It leaves no outputs.
TENON_API tenon_status tenon_runner_warm(tenon_runner* runner, const tenon_input_shape* shapes,
                                         size_t shape_count);

typedef struct tenon_memory_plan {
  size_t struct_size;
  size_t arena_bytes;  // The peak of the values between steps and of the kernels' scratch memory.
  size_t output_bytes;
  // Zero if the model has control flow or shapes that depend on data. The sizes then cover only the
  // steps before those.
  int32_t complete;
} tenon_memory_plan;

// What a run on these shapes would need beside its inputs and the model, without running or
// reserving it. Inputs are as for tenon_runner_warm, and it too leaves no outputs.
TENON_API tenon_status tenon_runner_plan(tenon_runner* runner, const tenon_input_shape* shapes,
                                         size_t shape_count, tenon_memory_plan* plan);

// Gives back the arena, the outputs and the kernels' state. The Runner's own inputs stay.
TENON_API tenon_status tenon_runner_trim(tenon_runner* runner);

typedef struct tenon_runner_info {
  size_t struct_size;
  size_t step_count;  // Of the latest run.
  size_t arena_bytes;
  size_t profile_step_count;
} tenon_runner_info;

TENON_API tenon_status tenon_runner_describe(const tenon_runner* runner, tenon_runner_info* info);

// A step of the model's own graph. The time of an If, Loop or Scan includes its subgraph's.
TENON_API tenon_status tenon_runner_step(const tenon_runner* runner, size_t index,
                                         tenon_step_info* info);

// The same steps and those inside subgraphs, in the order in which each first ran. A step in a loop
// is listed once for each algorithm that it used. Each time leaves out the steps inside, so the
// times add up to the run's.
TENON_API tenon_status tenon_runner_profile_step(const tenon_runner* runner, size_t index,
                                                 tenon_step_info* info);

#ifdef __cplusplus
}
#endif

#endif  // TENON_RUNNER_H_
