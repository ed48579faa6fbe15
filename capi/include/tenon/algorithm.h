// How algorithms describe themselves, how a caller steers the choice, and what ran.
#ifndef TENON_ALGORITHM_H_
#define TENON_ALGORITHM_H_

#include "tenon/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t tenon_algorithm_attributes;
enum {
  TENON_ALGORITHM_REPRODUCIBLE = 1,             // The same bits on every run and thread count.
  TENON_ALGORITHM_NAIVE = 2,                    // The reference.
  TENON_ALGORITHM_USABLE_DEPEND_ON_SHAPE = 4,   // Applying to one shape says nothing of another.
  TENON_ALGORITHM_ACCURACY_DEPEND_ON_BATCH = 8  // A sample's bits may differ in a batch.
};

// Text such as "REPRODUCIBLE | NAIVE", valid until this thread calls the function again.
TENON_API const char* tenon_algorithm_attributes_text(tenon_algorithm_attributes attributes);

// A backend other than AUTO is preferred, and naive runs whatever it lacks.
typedef int32_t tenon_backend;
enum {
  TENON_BACKEND_AUTO = 0,
  TENON_BACKEND_NAIVE = 1,
  TENON_BACKEND_XNNPACK = 2,
  TENON_BACKEND_SIMD = 3
};

// How far the caller lets precision be lowered for speed.
typedef int32_t tenon_precision;
enum {
  TENON_PRECISION_FULL = 0,
  // On a CPU that multiplies bf16, convolutions and matrix products may round their operands to it.
  // Sums and tensors stay f32.
  TENON_PRECISION_BF16 = 1
};

// The order of choice is `algorithm`, the tuning cache, and then autotuning or the heuristic.
typedef struct tenon_policy {
  size_t struct_size;
  // Forces an algorithm by name. An op fails if it does not apply; a model uses it on each node
  // that it applies to.
  const char* algorithm;
  tenon_backend backend;
  tenon_algorithm_attributes required;   // An algorithm must have all of these,
  tenon_algorithm_attributes forbidden;  // and none of these.
  // Nonzero: the same bits for every run, thread count and batch. Ignores the cache and `autotune`.
  int32_t reproducible;
  // Nonzero: a run first tunes the shapes that the context's cache does not know.
  int32_t autotune;
  int32_t has_workspace_limit;
  size_t workspace_limit;  // In bytes, for each operator.
  tenon_precision precision;
  int32_t reserved;  // Must be 0.
} tenon_policy;

// Its name is static.
typedef struct tenon_algorithm_info {
  size_t struct_size;
  const char* name;  // Such as "xnnpack.conv" or "naive".
  tenon_algorithm_attributes attributes;
  size_t workspace_bytes;  // 0 where no shapes are known.
} tenon_algorithm_info;

// One step of the latest run. Its strings are valid until the handle is next run or released.
typedef struct tenon_step_info {
  size_t struct_size;
  const char* node;
  const char* op;  // For a fused step, the operators that it replaced, such as "Conv+Relu".
  // An algorithm's name; "view" if no data moved; "shape" if it ran only when shapes changed; or
  // "runtime" for control flow, sequences and a composite op.
  const char* algorithm;
  tenon_algorithm_attributes attributes;
  size_t workspace_bytes;
  // Bytes copied because of strides, dtype or too few spare bytes.
  size_t copied_bytes;
  uint64_t nanoseconds;  // 0 unless the Runner's `time_steps` is set.
  // For tenon_runner_profile_step; elsewhere 0, 0 and 1.
  size_t depth;    // How many subgraphs hold it.
  size_t parent;   // Unless `depth` is 0, the index of the step whose subgraph it is in.
  uint64_t calls;  // Its time and copied bytes are their sum, and its workspace their largest.
} tenon_step_info;

#ifdef __cplusplus
}
#endif

#endif  // TENON_ALGORITHM_H_
