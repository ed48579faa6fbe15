// Looking inside a model and its runs. These show the graph after folding and fusion; load it with
// `disable_passes` to see every node of the file. A model's names stay text in each format.
#ifndef TENON_REPORT_H_
#define TENON_REPORT_H_

#include "tenon/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

// Frees a string that a call below has made.
TENON_API void tenon_text_release(char* text);

// The graph in Graphviz's DOT language, without its constants.
TENON_API tenon_status tenon_model_graphviz(const tenon_model* model, char** text);

typedef int32_t tenon_profile_format;
enum {
  TENON_PROFILE_TABLE = 0,  // A line for each step, slowest first. For people, and it may change.
  TENON_PROFILE_TRACE = 1   // JSON in the Trace Event Format, which Perfetto opens.
};

// The times of the latest run, within subgraphs too. It needs the Runner's `time_steps`.
TENON_API tenon_status tenon_runner_profile(const tenon_runner* runner, tenon_profile_format format,
                                            char** text);

// Given a step, without its time, and the tensors that it has made: dense, row-major and not to be
// written. All of it lasts for the call. A nonzero result stops the run with TENON_CANCELLED.
typedef int32_t (*tenon_step_callback)(void* user_data, const tenon_step_info* step,
                                       const tenon_named_view* outputs, size_t output_count);

// As tenon_runner_run, with a call after each step, within subgraphs too.
TENON_API tenon_status tenon_runner_run_observed(tenon_runner* runner,
                                                 const tenon_named_view* inputs, size_t input_count,
                                                 tenon_step_callback callback, void* user_data);

// As tenon_runner_run, and writes each step's tensors to files such as "00012_conv1_out.npy", in
// order. A dtype that NumPy lacks becomes f32. The folder is made, or else must be empty.
TENON_API tenon_status tenon_runner_dump(tenon_runner* runner, const tenon_named_view* inputs,
                                         size_t input_count, const char* folder);

#ifdef __cplusplus
}
#endif

#endif  // TENON_REPORT_H_
