#include "core/base/interrupt.h"

namespace tenon {
namespace {

thread_local const Interrupt* current = nullptr;

}  // namespace

const Interrupt* Interrupt::Current() { return current; }

ScopedInterrupt::ScopedInterrupt(const Interrupt* interrupt) : outer_(current) {
  current = interrupt != nullptr && interrupt->CanFire() ? interrupt : nullptr;
}

ScopedInterrupt::~ScopedInterrupt() { current = outer_; }

bool Interrupted() { return current != nullptr && current->Fired(); }

absl::Status CheckInterrupt() {
  if (!Interrupted()) return absl::OkStatus();
  if (current->Cancelled()) return CancelledError("the ", current->work, " was cancelled");
  return absl::DeadlineExceededError(absl::StrCat("the ", current->work, " passed its deadline"));
}

}  // namespace tenon
