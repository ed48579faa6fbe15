#include "core/base/thread_pool.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

#include "core/base/float_mode.h"
#include "core/base/os/cores.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

int64_t ThreadsInProcess() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

bool RunsEachTaskOnce(const Threads& threads, int64_t count) {
  std::vector<std::atomic<int>> runs(count);
  std::vector<std::atomic<int>> inside(threads.count());
  std::atomic<bool> sound = true;
  threads.ParallelFor(count, [&](int64_t index, int thread) {
    if (++inside.at(thread) != 1) sound = false;
    ++runs.at(index);
    --inside[thread];
  });
  for (const std::atomic<int>& times : runs) sound = sound && times == 1;
  return sound;
}

// Returns only if every task has a thread of its own at the same time.
void Rendezvous(const Threads& threads, Task task) {
  std::atomic<int> arrived = 0;
  threads.ParallelFor(threads.count(), [&](int64_t index, int thread) {
    ++arrived;
    while (arrived < threads.count()) std::this_thread::yield();
    task(index, thread);
  });
}

TEST(ThreadPool, RunsEachTaskOnceAtAnyCount) {
  ThreadPool pool(7);
  for (int round = 0; round < 200; ++round) {
    for (const int threads : {1, 2, 3, 7}) {
      for (const int64_t count : {0, 1, 2, 5, 100}) {
        ASSERT_TRUE(RunsEachTaskOnce(Threads(&pool, threads), count)) << threads << " " << count;
      }
    }
  }
}

TEST(ThreadPool, RangesCoverEverythingAndStartAtTheGrain) {
  ThreadPool pool(3);
  std::vector<int> runs(1001);
  Threads(&pool, 3).ParallelRanges(1001, 16, [&](int64_t begin, int64_t end, int) {
    EXPECT_EQ(begin % 16, 0);
    for (int64_t i = begin; i < end; ++i) ++runs[i];
  });
  EXPECT_EQ(runs, std::vector<int>(1001, 1));
}

TEST(ThreadPool, StartsOnlyTheThreadsThatAreAskedFor) {
  ThreadPool pool(4);
  EXPECT_EQ(Threads(&pool, 0).count(), 4);
  EXPECT_EQ(Threads(&pool, 9).count(), 4);
  const int64_t before = ThreadsInProcess();
  EXPECT_TRUE(RunsEachTaskOnce(Threads(&pool, 1), 50));
  EXPECT_LE(ThreadsInProcess(), before);
  Rendezvous(Threads(&pool, 3), [](int64_t, int) {});
  EXPECT_LE(ThreadsInProcess(), before + 2);
}

// A worker that spins or yields for ever is never in state S, and the test then times out.
TEST(ThreadPool, PinsWorkersOnlyOnRequestAndNeverTheCaller) {
  const std::vector<int> all = AllowedCores();
  for (const bool pinned : {false, true}) {
    ThreadPool pool(3, pinned ? all : std::vector<int>());
    Rendezvous(Threads(&pool, 3), [&](int64_t /*index*/, int thread) {
      EXPECT_EQ(AllowedCores(),
                pinned && thread != 0 ? std::vector{all[thread % all.size()]} : all);
    });
  }
}

TEST(ThreadPool, AnIdleWorkerSleepsAndWakesForTheNextJob) {
  ThreadPool pool(2);
  const pid_t caller = gettid();
  for (int job = 0; job < 3; ++job) {
    pid_t worker = 0;
    Rendezvous(Threads(&pool, 2), [&](int64_t, int) {
      if (gettid() != caller) worker = gettid();
    });
    for (std::string status; status.find(") S ") == std::string::npos;) {
      std::ifstream file("/proc/self/task/" + std::to_string(worker) + "/stat");
      ASSERT_TRUE(std::getline(file, status));
    }
  }
}

TEST(ThreadPool, NestedAndConcurrentCallsFinish) {
  ThreadPool pool(3);
  const Threads threads(&pool, 3);
  const auto caller = [&] {
    for (int round = 0; round < 100; ++round) {
      threads.ParallelFor(4, [&](int64_t, int) { EXPECT_TRUE(RunsEachTaskOnce(threads, 9)); });
    }
  };
  const std::jthread other(caller);
  caller();
}

TEST(ThreadPool, WorkersTakeTheCallersFloatMode) {
  ThreadPool pool(3);
  for (const FloatMode mode : {FloatMode::FlushDenormals(), FloatMode::Standard()}) {
    const ScopedFloatMode scope(mode);
    Rendezvous(Threads(&pool, 3), [&](int64_t, int) { EXPECT_EQ(FloatMode::Current(), mode); });
  }
}

TEST(FloatMode, OverridesAndRestoresTheHostsRounding) {
  const volatile float tiny = 1e-10F;
  std::fesetround(FE_UPWARD);
  {
    const ScopedFloatMode scope(FloatMode::Standard());
    const volatile float sum = 1 + tiny;
    EXPECT_EQ(sum, 1);
  }
  const volatile float sum = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  EXPECT_GT(sum, 1);
}

TEST(ThreadPoolDeathTest, WorksAfterAFork) {
  auto pool = std::make_unique<ThreadPool>(3);
  Rendezvous(Threads(pool.get(), 3), [](int64_t, int) {});
  const auto child = [&] {
    const bool sound = RunsEachTaskOnce(Threads(pool.get(), 3), 100);
    pool.reset();
    _exit(sound ? 0 : 1);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

TEST(ThreadPoolDeathTest, AForkedChildStopsTheWorkersThatItStarts) {
  auto pool = std::make_unique<ThreadPool>(3);
  const auto child = [&] {
    const int64_t before = ThreadsInProcess();  // An emulator or a sanitizer has its own.
    Rendezvous(Threads(pool.get(), 3), [](int64_t, int) {});
    pool.reset();
    // A joined thread may stay listed for a moment.
    while (ThreadsInProcess() != before) std::this_thread::yield();
    _exit(0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

TEST(ThreadPoolDeathTest, WorksWhenThreadsCannotStart) {
  const auto child = [] {
    ThreadPool pool(ThreadPool::kMaxThreads);
    pool.Run(3, 5000, [](int64_t, int) {});
    const auto started = ThreadsInProcess();
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    std::atomic<int> sum = 0;
    pool.Run(ThreadPool::kMaxThreads, 5000, [&](int64_t, int) { ++sum; });
    _exit(sum == 5000 && ThreadsInProcess() == started ? 0 : 1);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tenon
