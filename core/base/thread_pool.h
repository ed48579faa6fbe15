// The one pool of a context, which serves XNNPACK and our own kernels.
//
// The caller works too and never waits for a worker that has not begun. So a busy pool, a nested
// call, a thread that failed to start, too few cores and a fork all cost speed and cannot hang.
#ifndef TENON_CORE_BASE_THREAD_POOL_H_
#define TENON_CORE_BASE_THREAD_POOL_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tenon {

// `thread` is below the job's thread count, and no two tasks that run at once share one.
// A task must not throw.
using Task = absl::FunctionRef<void(int64_t index, int thread)>;
using RangeTask = absl::FunctionRef<void(int64_t begin, int64_t end, int thread)>;

// What runs a job's tasks: the pool, or a model of more cores than the machine has.
class Executor {
 public:
  virtual int max_threads() const = 0;

  // Runs task(0..count-1) on up to `threads` threads, in the caller's FloatMode.
  virtual void Run(int threads, int64_t count, Task task) = 0;

 protected:
  ~Executor() = default;
};

// Thread-safe. Workers start on first need, spin briefly after a job and then sleep.
class ThreadPool final : public Executor {
 public:
  static constexpr int kMaxThreads = 1024;

  // Worker n is pinned to cores[n % size], which leaves the first core to the caller.
  explicit ThreadPool(int max_threads, std::vector<int> cores = {});
  ~ThreadPool();

  int max_threads() const override;
  void Run(int threads, int64_t count, Task task) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The share of a pool that one Runner or op may use. By default, the calling thread alone.
class Threads {
 public:
  Threads() = default;
  // A count of 0 means the whole pool, which also caps it.
  Threads(Executor* pool, int count);

  int count() const { return count_; }

  void ParallelFor(int64_t count, Task task) const;

  // Splits [0, count) at multiples of `grain`, the least work that is worth a thread. The split
  // depends on count(), so each item's result must not depend on its range.
  void ParallelRanges(int64_t count, int64_t grain, RangeTask task) const;

 private:
  Executor* pool_ = nullptr;
  int count_ = 1;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_THREAD_POOL_H_
