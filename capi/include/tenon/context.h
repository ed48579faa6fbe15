// What models and ops share: threads, memory, the default policy and the tuning cache.
#ifndef TENON_CONTEXT_H_
#define TENON_CONTEXT_H_

#include "tenon/algorithm.h"

#ifdef __cplusplus
extern "C" {
#endif

// Optional everywhere: NULL stands for a shared context with default options. Handles made from a
// context keep it alive.
typedef struct tenon_context tenon_context;

// Serves tensors, packed weights, arenas, sequences, kernels' tables and XNNPACK. For a very large
// graph or plan, it is also asked for blocks of that size, which are never touched. Both functions
// may be called from any thread until the context and all handles made from it are released.
typedef struct tenon_allocator {
  void* (*allocate)(void* user_data, size_t size, size_t alignment);  // NULL on failure.
  void (*deallocate)(void* user_data, void* data, size_t size, size_t alignment);
  void* user_data;
} tenon_allocator;

typedef int32_t tenon_log_level;
enum { TENON_LOG_WARNING = 1 };

// Told of what is not an error, such as a tuning cache that was ignored. May be called from any
// thread for as long as an allocator may.
typedef void (*tenon_log_callback)(void* user_data, tenon_log_level level, const char* message);

typedef struct tenon_context_options {
  size_t struct_size;
  // The most threads that work on one call, the caller included. By default, as many as the
  // affinity mask and the cgroup's CPU quota allow. Threads start when they are first needed.
  int32_t threads;
  // Nonzero keeps each worker on one core of the creating thread's affinity mask, from the second
  // core on. The calling thread is never pinned.
  int32_t pin_threads;
  const tenon_allocator* allocator;  // Copied.
  // In bytes; 0 for none. The default allocator also refuses what the machine or the cgroup lacks.
  size_t memory_limit;
  const tenon_policy* policy;  // The default for models and ops.
  const char* tuning_cache;    // A file that is read now, if it exists, and written by tuning.
  tenon_log_callback log;
  void* log_user_data;
  // Called once with `release_user_data` when the callbacks above will not be called again, also
  // if creation fails.
  void (*release)(void* user_data);
  void* release_user_data;
} tenon_context_options;

TENON_API tenon_status tenon_context_create(const tenon_context_options* options,
                                            tenon_context** context);
TENON_API void tenon_context_release(tenon_context* context);

typedef struct tenon_context_info {
  size_t struct_size;
  int32_t threads;
  size_t bytes_in_use;
  size_t peak_bytes;
} tenon_context_info;

TENON_API tenon_status tenon_context_describe(const tenon_context* context,
                                              tenon_context_info* info);

#ifdef __cplusplus
}
#endif

#endif  // TENON_CONTEXT_H_
