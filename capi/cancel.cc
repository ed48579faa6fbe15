#include "tenon/cancel.h"

#include <memory>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"

namespace tenon::capi {

extern "C" TENON_API tenon_status tenon_canceller_create(tenon_canceller** canceller) {
  return CallCreating(canceller, []() -> absl::StatusOr<std::shared_ptr<std::atomic<bool>>> {
    return std::make_shared<std::atomic<bool>>(false);
  });
}

extern "C" TENON_API void tenon_canceller_release(tenon_canceller* canceller) { delete canceller; }

extern "C" TENON_API tenon_status tenon_canceller_cancel(const tenon_canceller* canceller) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(canceller);
    *canceller->raised = true;
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_set_canceller(tenon_runner* runner,
                                                             const tenon_canceller* canceller) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    runner->runner->SetCancelFlag(canceller != nullptr ? canceller->raised : nullptr);
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_runner_set_deadline(tenon_runner* runner,
                                                            uint64_t nanoseconds_from_now) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(runner);
    runner->runner->SetDeadline(DeadlineAfter(nanoseconds_from_now));
    return absl::OkStatus();
  });
}

}  // namespace tenon::capi
