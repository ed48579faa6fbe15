// Stopping a run early, within a long step too; a model's options do the same for a load. A run
// that ends late fails as well. A stopped run leaves no outputs, and the Runner usable. The
// caller's output buffers may be partly written.
#ifndef TENON_CANCEL_H_
#define TENON_CANCEL_H_

#include "tenon/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

// A flag that is raised once and stays so. Any number of Runners and loads may watch one.
TENON_API tenon_status tenon_canceller_create(tenon_canceller** canceller);
TENON_API void tenon_canceller_release(tenon_canceller* canceller);

// From any thread. It does not wait for the runs to end.
TENON_API tenon_status tenon_canceller_cancel(const tenon_canceller* canceller);

// Once it is raised, this Runner's runs fail with TENON_CANCELLED. NULL removes it.
TENON_API tenon_status tenon_runner_set_canceller(tenon_runner* runner,
                                                  const tenon_canceller* canceller);

#define TENON_NO_DEADLINE UINT64_MAX

// From that long after this call, this Runner's runs fail with TENON_DEADLINE_EXCEEDED, until
// another deadline is set.
TENON_API tenon_status tenon_runner_set_deadline(tenon_runner* runner,
                                                 uint64_t nanoseconds_from_now);

#ifdef __cplusplus
}
#endif

#endif  // TENON_CANCEL_H_
