// A counter that one thread can sleep on.
#ifndef TENON_CORE_BASE_OS_SIGNAL_H_
#define TENON_CORE_BASE_OS_SIGNAL_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace tenon {

// Not std::atomic's own wait, which loses wake-ups in libstdc++ 12 where there is no futex.
class Signal {
 public:
  int32_t value() const { return value_.load(); }

  void Raise() {
    ++value_;
    if (sleeping_.load()) Wake();
  }

  void SleepPast(int32_t seen) {
    sleeping_ = true;
    while (value() == seen) Sleep(seen);
    sleeping_ = false;
  }

 private:
  void Wake();
  void Sleep(int32_t seen);

  std::atomic<int32_t> value_ = 0;
  std::atomic<bool> sleeping_ = false;
#ifndef __linux__  // A futex holds no lock, so it survives a fork.
  std::mutex mutex_;
  std::condition_variable raised_;
#endif
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_SIGNAL_H_
