// How naive kernels obey a cancel or a deadline.
//
// Their loops nest to any depth and no one knows which is the long one, so all of a thread's loops
// share one count of work. Once one of them has stopped, every later one on that thread stops
// before its first turn. So a loop may rely on what an earlier one checked or wrote.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_STOPPING_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_STOPPING_H_

#include <cstdint>

#include "core/base/interrupt.h"

namespace tenon::naive {

// `work` is roughly how many elements the turn will handle.
inline bool ShouldStop(int64_t work = 1) {
  static constinit thread_local InterruptPoller poller;
  return poller.Interrupted(work);
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_STOPPING_H_
