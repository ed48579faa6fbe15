// Error codes and messages, and the macros that every header uses.
#ifndef TENON_STATUS_H_
#define TENON_STATUS_H_

#include <stddef.h>
#include <stdint.h>

#include "tenon/export.h"

#ifdef __cplusplus
extern "C" {
#endif

// Initialises a struct that starts with `struct_size`:
//   tenon_model_options options = TENON_INIT(tenon_model_options);
#define TENON_INIT(type) {.struct_size = sizeof(type)}

typedef int32_t tenon_status;
enum {
  TENON_OK = 0,
  TENON_INVALID = 1,           // The argument or file is wrong.
  TENON_UNSUPPORTED = 2,       // It may be valid, but Tenon cannot run it.
  TENON_NOT_FOUND = 3,         // No file, input, output or algorithm has that name.
  TENON_OUT_OF_MEMORY = 4,     // An allocation failed or would pass the context's memory limit.
  TENON_LIMIT_EXCEEDED = 5,    // A size is past one of Tenon's limits, or past the workspace limit.
  TENON_CANCELLED = 6,         // The caller stopped the work.
  TENON_INTERNAL = 7,          // A fault in Tenon.
  TENON_IO_ERROR = 8,          // The system could not read or write a file.
  TENON_DEADLINE_EXCEEDED = 9  // A run passed its deadline.
};

// The message of this thread's latest failed call, or "". Valid until the next one fails.
TENON_API const char* tenon_last_error(void);

// A static name such as "not found".
TENON_API const char* tenon_status_name(tenon_status status);

#ifdef __cplusplus
}
#endif

#endif  // TENON_STATUS_H_
