#include "core/base/os/signal.h"

#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace tenon {

#ifdef __linux__
namespace {

// From linux/futex.h, which a musl toolchain may lack.
constexpr int kPrivateWait = 128;
constexpr int kPrivateWake = 129;

}  // namespace

void Signal::Wake() { syscall(SYS_futex, &value_, kPrivateWake, 1); }

void Signal::Sleep(int32_t seen) { syscall(SYS_futex, &value_, kPrivateWait, seen, nullptr); }
#else
void Signal::Wake() {
  const std::lock_guard lock(mutex_);
  raised_.notify_one();
}

void Signal::Sleep(int32_t seen) {
  std::unique_lock lock(mutex_);
  if (value() == seen) raised_.wait(lock);
}
#endif

}  // namespace tenon
