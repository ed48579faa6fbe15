// Stopping a load or a run early. Like the float mode, an interrupt is in scope for a thread, and
// the pool hands it to the workers, so any code can look at it without being passed it.
//
// Once it has fired, it stays so, and the pool starts no more tasks. Work may then end anywhere and
// leave its results unwritten: whoever began the work checks afterwards, and discards them.
#ifndef TENON_CORE_BASE_INTERRUPT_H_
#define TENON_CORE_BASE_INTERRUPT_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

struct Interrupt {
  using Clock = std::chrono::steady_clock;

  // The one in scope; null if there is none that could fire.
  static const Interrupt* Current();

  bool CanFire() const { return cancelled != nullptr || deadline.has_value(); }
  bool Cancelled() const {
    return cancelled != nullptr && cancelled->load(std::memory_order_relaxed);
  }
  bool Fired() const { return Cancelled() || (deadline && Clock::now() >= *deadline); }

  std::string_view work;  // For the error: "run" or "load".
  std::shared_ptr<const std::atomic<bool>> cancelled;
  std::optional<Clock::time_point> deadline;
};

// Replaces the thread's interrupt. Null means none.
class ScopedInterrupt {
 public:
  explicit ScopedInterrupt(const Interrupt* interrupt);
  ~ScopedInterrupt();
  ScopedInterrupt(const ScopedInterrupt&) = delete;
  ScopedInterrupt& operator=(const ScopedInterrupt&) = delete;

 private:
  const Interrupt* outer_;
};

// Whether the interrupt in scope has fired. With a deadline, each reads the clock.
bool Interrupted();
absl::Status CheckInterrupt();

// For a loop whose turns are too short to read the clock in each.
class InterruptPoller {
 public:
  // `work` is roughly how many elements were handled since the call before.
  bool Interrupted(int64_t work = 1) {
    until_look_ -= work;
    if (until_look_ > 0) return false;
    const bool fired = tenon::Interrupted();
    until_look_ = fired ? 0 : kWorkBetweenLooks;
    return fired;
  }

 private:
  static constexpr int64_t kWorkBetweenLooks = 1 << 14;
  int64_t until_look_ = kWorkBetweenLooks;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_INTERRUPT_H_
