// For the few models whose inputs or outputs are sequences of tensors, or may be absent.
#ifndef TENON_VALUE_H_
#define TENON_VALUE_H_

#include "tenon/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

// Immutable, and the owner of its memory.
typedef struct tenon_value tenon_value;

// A copy of the view, or an absent value for NULL.
TENON_API tenon_status tenon_value_create(const tenon_context* context, const tenon_view* view,
                                          tenon_value** value);

// A sequence of copies of the elements, which must all have this dtype.
TENON_API tenon_status tenon_value_create_sequence(const tenon_context* context, tenon_dtype dtype,
                                                   const tenon_view* elements, size_t count,
                                                   tenon_value** value);

TENON_API void tenon_value_release(tenon_value* value);

typedef struct tenon_value_info {
  size_t struct_size;
  tenon_value_kind kind;
  tenon_dtype dtype;  // TENON_UNDEFINED if absent, and maybe for an empty sequence.
  size_t count;       // Of tensors: 0 if absent, and 1 for a tensor.
} tenon_value_info;

TENON_API tenon_status tenon_value_describe(const tenon_value* value, tenon_value_info* info);

// One of its tensors: dense, row-major, not to be written to, and valid until release.
TENON_API tenon_status tenon_value_tensor(const tenon_value* value, size_t index, tenon_view* view);

typedef struct tenon_named_value {
  const char* name;
  const tenon_value* value;
} tenon_named_value;

// Like tenon_runner_run, with each input in either list. An optional input may be in neither.
TENON_API tenon_status tenon_runner_run_values(tenon_runner* runner, const tenon_named_view* views,
                                               size_t view_count, const tenon_named_value* values,
                                               size_t value_count);

// Moves an output of any kind out of the Runner.
TENON_API tenon_status tenon_runner_take_value(tenon_runner* runner, const char* name,
                                               tenon_value** value);

#ifdef __cplusplus
}
#endif

#endif  // TENON_VALUE_H_
