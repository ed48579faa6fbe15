// XNNPACK hands its loops to pthreadpool. We implement the part of that interface which it calls
// on Tenon's own pool, so that a context has one set of threads.
#ifndef TENON_CORE_KERNELS_XNNPACK_POOL_BRIDGE_H_
#define TENON_CORE_KERNELS_XNNPACK_POOL_BRIDGE_H_

#include <pthreadpool.h>

#include <cstddef>
#include <cstdint>

#include "core/base/thread_pool.h"

struct pthreadpool {  // NOLINT(readability-identifier-naming): pthreadpool.h declares it.
  // For a matrix product that sums `depth` terms. XNNPACK would pass over all the weights for each
  // few rows; this passes over all the rows for each block of weights that fits the cache. No sum
  // changes its order.
  void BlockColumns(int64_t depth);

  tenon::Threads threads;
  size_t column_block = 0;       // 0: the tiles and their order are XNNPACK's.
  bool keeps_denormals = false;  // XNNPACK always asks to flush them.
};

#endif  // TENON_CORE_KERNELS_XNNPACK_POOL_BRIDGE_H_
