// One operator, made from a name and attributes, that runs on the caller's buffers.
#ifndef TENON_OP_H_
#define TENON_OP_H_

#include "tenon/attribute.h"
#include "tenon/context.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_op tenon_op;

typedef struct tenon_op_options {
  size_t struct_size;
  int32_t threads;  // Capped by the context, which is the default. 1 starts no thread.
  // Nonzero keeps the constants beside their packed form, so that every algorithm can be listed,
  // tuned and checked. A tuning cache file or a policy with `autotune` implies it.
  int32_t keep_weights;
  const tenon_policy* policy;  // Replaces the context's.
  // Inputs that never change, by position, with a zeroed view at every other one. They are copied
  // or packed now. Later calls pass a zeroed view there, or end their inputs early.
  const tenon_view* constants;
  size_t constant_count;
} tenon_op_options;

// An unknown or mistyped attribute is refused, with the valid ones listed.
TENON_API tenon_status tenon_op_create(const tenon_context* context, const char* name,
                                       const tenon_attribute* attributes, size_t attribute_count,
                                       const tenon_op_options* options, tenon_op** op);
TENON_API void tenon_op_release(tenon_op* op);

// Fills `outputs` with dense, row-major views that lack only their `data`. Inputs need `data` only
// where they are TENON_OPERAND_SHAPING. Where a shape depends on the data, as NonZero's does, this
// is the largest that it can be.
TENON_API tenon_status tenon_op_output_shapes(tenon_op* op, const tenon_view* inputs,
                                              size_t input_count, tenon_view* outputs,
                                              size_t output_count);

// Chooses the algorithm for views of these layouts and sizes, and reports its workspace. `data` is
// needed as for tenon_op_output_shapes. Optional: a run prepares by itself.
TENON_API tenon_status tenon_op_prepare(tenon_op* op, const tenon_view* inputs, size_t input_count,
                                        const tenon_view* outputs, size_t output_count,
                                        size_t* workspace_bytes);

// Writes the outputs. Each may have any strides that keep its elements apart, but the range of
// bytes that it spans must meet no other operand's. The exception is a destination that the
// operator updates, such as AddUpdate's or a transparent border's, which may also be its output.
// Where a shape depends on the data, the output must be dense and its view gets the real shape.
// `workspace` needs no alignment; with NULL the op keeps its own. A run on the same layouts as the
// one before allocates nothing.
TENON_API tenon_status tenon_op_run(tenon_op* op, const tenon_view* inputs, size_t input_count,
                                    tenon_view* outputs, size_t output_count, void* workspace,
                                    size_t workspace_bytes);

// What the latest prepare or run chose.
TENON_API tenon_status tenon_op_step(const tenon_op* op, tenon_step_info* info);

// Counts the algorithms that apply to these views, whatever the policy; tenon_op_algorithm then
// describes each, in the heuristic's order of preference.
TENON_API tenon_status tenon_op_list_algorithms(tenon_op* op, const tenon_view* inputs,
                                                size_t input_count, const tenon_view* outputs,
                                                size_t output_count, size_t* count);
TENON_API tenon_status tenon_op_algorithm(const tenon_op* op, size_t index,
                                          tenon_algorithm_info* info);

#ifdef __cplusplus
}
#endif

#endif  // TENON_OP_H_
