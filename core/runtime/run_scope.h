// What one run shares with the subgraphs that run inside it.
#ifndef TENON_CORE_RUNTIME_RUN_SCOPE_H_
#define TENON_CORE_RUNTIME_RUN_SCOPE_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/status.h"

namespace tenon {

class StepObserver;

struct RunScope {
  using Clock = std::chrono::steady_clock;

  // Asked before each step. A loop's body has a step for each of its outputs.
  absl::Status CheckGoesOn() const {
    if (cancelled != nullptr && cancelled->load(std::memory_order_relaxed)) {
      return CancelledError("the run was cancelled");
    }
    if (deadline && Clock::now() >= *deadline)
      return absl::DeadlineExceededError("the run passed its deadline");
    return absl::OkStatus();
  }

  StepObserver* observer = nullptr;
  std::shared_ptr<const std::atomic<bool>> cancelled;
  std::optional<Clock::time_point> deadline;
  // How many random steps have run. Each takes the next stream of numbers.
  uint64_t draws = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RUN_SCOPE_H_
