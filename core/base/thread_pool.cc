#include "core/base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/base/counted.h"
#include "core/base/float_mode.h"
#include "core/base/interrupt.h"
#include "core/base/os/signal.h"
#include "core/base/os/thread.h"

namespace tenon {
namespace {

// Long enough to bridge the gaps within a run, short enough to be idle between frames.
constexpr std::chrono::microseconds kSpinTime(300);

// Spins until `done` or for kSpinTime, giving way to any thread that needs this core.
template <typename Predicate>
bool SpinUntil(Predicate done) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < 256; ++i) {
      if (done()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("yield");
#endif
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

void WaitPast(Signal& signal, int32_t seen) {
  if (!SpinUntil([&] { return signal.value() != seen; })) signal.SleepPast(seen);
}

bool HasFired(const Interrupt* interrupt) { return interrupt != nullptr && interrupt->Fired(); }

void RunAlone(int64_t count, Task task) {
  const Interrupt* interrupt = Interrupt::Current();
  for (int64_t index = 0; index < count && !HasFired(interrupt); ++index) task(index, 0);
}

// Under an interrupt, a range runs in pieces with a look between them. Nothing says what an item
// costs, so the pieces start at one grain and are then sized by how long the last one took.
void RunRange(int64_t begin, int64_t end, int64_t grain, int thread, RangeTask task) {
  constexpr std::chrono::milliseconds kPieceTime(4);
  const Interrupt* interrupt = Interrupt::Current();
  if (interrupt == nullptr) return task(begin, end, thread);
  int64_t piece = grain;
  while (begin < end && !interrupt->Fired()) {
    if (piece >= end - begin) return task(begin, end, thread);
    const auto start = Interrupt::Clock::now();
    task(begin, begin + piece, thread);
    begin += piece;
    const auto took = Interrupt::Clock::now() - start;
    if (4 * took < kPieceTime) piece *= 4;
    if (took > 2 * kPieceTime) piece = CeilDiv(piece / grain, int64_t{2}) * grain;
  }
}

}  // namespace

struct ThreadPool::State {
  // One thread's tasks. Starting from a fixed share keeps data in the same cache from job to job.
  struct alignas(64) Lane {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
    alignas(64) Signal wake;
    State* pool = nullptr;
    WorkerThread thread;
  };

  static constexpr uint32_t kOpen = 1U << 31;

  State(int max_threads, std::vector<int> cores) : lanes(max_threads), cores(std::move(cores)) {}

  // A counted container that is refused memory throws. The caller gets the first such exception.
  void Work(int thread) noexcept {
    try {
      TakeTasks(thread);
    } catch (...) {
      if (!job_failed.exchange(true)) job_exception = std::current_exception();
    }
  }

  void TakeTasks(int thread) {
    for (int i = 0; i < job_threads; ++i) {
      Lane& lane = lanes[(thread + i) % job_threads];
      while (lane.next.load(std::memory_order_relaxed) < lane.end) {
        if (job_failed.load(std::memory_order_relaxed) || HasFired(job_interrupt)) return;
        const int64_t index = lane.next.fetch_add(1, std::memory_order_relaxed);
        if (index < lane.end) (*job)(index, thread);
      }
    }
  }

  void JoinOpenJob(int thread) {
    uint32_t seen = members.load();
    do {
      if ((seen & kOpen) == 0) return;
    } while (!members.compare_exchange_weak(seen, seen + 1));
    if (thread < job_threads) {
      const ScopedFloatMode mode(job_mode);
      const ScopedInterrupt interrupt(job_interrupt);
      const ScopedAllocator allocator(job_allocator);
      Work(thread);
    }
    if (--members == 0) drained.Raise();
  }

  static void WorkerMain(void* argument) {
    Lane& lane = *static_cast<Lane*>(argument);
    State& pool = *lane.pool;
    while (true) {
      const int32_t seen = lane.wake.value();
      if (pool.stopping) return;
      pool.JoinOpenJob(static_cast<int>(&lane - pool.lanes.data()));
      WaitPast(lane.wake, seen);
    }
  }

  void StartWorkers(int threads) {
    if (started >= threads || start_failed) return;
    // A forked child adds none to workers that it does not have, as it could not join them all.
    if (started > 1 && process != ProcessId()) {
      start_failed = true;
      return;
    }
    process = ProcessId();
    for (; started < threads; ++started) {
      Lane& lane = lanes[started];
      lane.pool = this;
      start_failed = !lane.thread.Start(WorkerMain, &lane);
      if (start_failed) return;
      if (!cores.empty()) lane.thread.Pin(cores[started % cores.size()]);
    }
  }

  std::vector<Lane> lanes;  // Lane 0 is the caller's.
  std::vector<int> cores;
  int64_t process = ProcessId();  // The one that has the workers.
  std::atomic<bool> stopping = false;

  // Whoever sets `busy` owns the fields after it; workers read them while they are members.
  std::atomic<bool> busy = false;
  int started = 1;
  bool start_failed = false;
  const Task* job = nullptr;
  int job_threads = 0;
  FloatMode job_mode = FloatMode::Standard();
  const Interrupt* job_interrupt = nullptr;
  const AllocatorPtr* job_allocator = nullptr;
  std::atomic<bool> job_failed = false;
  std::exception_ptr job_exception;  // Written by the thread that set `job_failed`.

  alignas(64) std::atomic<uint32_t> members = 0;  // Workers inside the job, and kOpen.
  Signal drained;
};

ThreadPool::ThreadPool(int max_threads, std::vector<int> cores)
    : state_(std::make_unique<State>(std::clamp(max_threads, 1, kMaxThreads), std::move(cores))) {}

ThreadPool::~ThreadPool() {
  if (state_->process != ProcessId()) return;  // A forked child has no workers to stop.
  state_->stopping = true;
  for (int i = 1; i < state_->started; ++i) state_->lanes[i].wake.Raise();
  for (int i = 1; i < state_->started; ++i) state_->lanes[i].thread.Join();
}

int ThreadPool::max_threads() const { return static_cast<int>(state_->lanes.size()); }

void ThreadPool::Run(int threads, int64_t count, Task task) {
  State& pool = *state_;
  threads = static_cast<int>(std::min<int64_t>({threads, max_threads(), count}));
  if (threads <= 1 || pool.busy.exchange(true, std::memory_order_acquire)) {
    RunAlone(count, task);
    return;
  }
  pool.StartWorkers(threads);
  pool.job = &task;
  pool.job_threads = threads;
  pool.job_mode = FloatMode::Current();
  pool.job_interrupt = Interrupt::Current();
  pool.job_allocator = ScopedAllocator::Current();
  pool.job_failed.store(false, std::memory_order_relaxed);
  for (int i = 0; i < threads; ++i) {
    pool.lanes[i].next.store(count * i / threads, std::memory_order_relaxed);
    pool.lanes[i].end = count * (i + 1) / threads;
  }
  pool.members = State::kOpen;
  for (int i = 1; i < threads; ++i) pool.lanes[i].wake.Raise();

  pool.Work(0);

  pool.members &= ~State::kOpen;
  for (int32_t seen = pool.drained.value(); pool.members != 0; seen = pool.drained.value()) {
    WaitPast(pool.drained, seen);
  }
  const std::exception_ptr exception = std::exchange(pool.job_exception, nullptr);
  pool.busy.store(false, std::memory_order_release);
  if (exception) std::rethrow_exception(exception);
}

Threads::Threads(Executor* pool, int count)
    : pool_(pool),
      count_(count <= 0 ? pool->max_threads() : std::min(count, pool->max_threads())) {}

void Threads::ParallelFor(int64_t count, Task task) const {
  if (count_ > 1) {
    pool_->Run(count_, count, task);
    return;
  }
  RunAlone(count, task);
}

void Threads::ParallelRanges(int64_t count, int64_t grain, RangeTask task) const {
  if (count <= 0) return;
  grain = std::max<int64_t>(grain, 1);
  if (count_ == 1 || count <= grain) {
    RunRange(0, count, grain, 0, task);
    return;
  }
  // A few ranges for each thread let the others make up for a slow one.
  const int64_t size = RoundUp(CeilDiv(count, int64_t{4} * count_), grain);
  pool_->Run(count_, CeilDiv(count, size), [&](int64_t index, int thread) {
    RunRange(index * size, std::min(count, (index + 1) * size), grain, thread, task);
  });
}

}  // namespace tenon
