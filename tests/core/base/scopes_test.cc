// The interrupt and the allocator that are in scope, on the calling thread and on the pool's.

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/base/thread_pool.h"
#include "gmock/gmock.h"

namespace tenon {
namespace {

using testing::HasSubstr;

class Interrupts : public testing::TestWithParam<int> {
 protected:
  std::shared_ptr<std::atomic<bool>> flag = std::make_shared<std::atomic<bool>>(false);
  Interrupt interrupt{"run", flag};
  ScopedInterrupt scope{&interrupt};
  ThreadPool pool{3};
  Threads threads{&pool, GetParam()};
};

TEST_P(Interrupts, NoTaskStartsOnceOneHasFired) {
  std::atomic<int> started = 0;
  threads.ParallelFor(1000, [&](int64_t, int) {
    ++started;
    *flag = true;
    EXPECT_TRUE(Interrupted());
  });
  EXPECT_THAT(started.load(), testing::AllOf(testing::Ge(1), testing::Le(GetParam())));
  EXPECT_EQ(CheckInterrupt(), CancelledError("the run was cancelled"));
  const ScopedInterrupt none(nullptr);
  EXPECT_TRUE(CheckInterrupt().ok());
}

TEST_P(Interrupts, ARangeIsLeftAfterItsFirstGrain) {
  std::atomic<int64_t> done = 0;
  threads.ParallelRanges(1'000'000, 10, [&](int64_t begin, int64_t end, int) {
    done += end - begin;
    *flag = true;
  });
  EXPECT_LE(done, 10 * GetParam());
}

TEST_P(Interrupts, ThePiecesOfRangesCoverEverythingOnceAndStartAtTheGrain) {
  std::vector<int> runs(100'003);
  threads.ParallelRanges(std::ssize(runs), 7, [&](int64_t begin, int64_t end, int) {
    EXPECT_EQ(begin % 7, 0);
    for (int64_t i = begin; i < end; ++i) ++runs[i];
  });
  EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
}

INSTANTIATE_TEST_SUITE_P(, Interrupts, testing::Values(1, 3));

TEST(InterruptPoller, SeesADeadlineAndThenKeepsSayingSo) {
  const Interrupt interrupt{"load", nullptr, Interrupt::Clock::now()};
  const ScopedInterrupt scope(&interrupt);
  InterruptPoller poller;
  EXPECT_TRUE(poller.Interrupted(1'000'000));
  EXPECT_TRUE(poller.Interrupted(0));
  EXPECT_EQ(CheckInterrupt(), absl::DeadlineExceededError("the load passed its deadline"));
}

TEST(CountedVector, CountsUntilItIsFreedAndFailsAsTheAllocatorDoes) {
  const auto allocator = std::make_shared<Allocator>(Allocator::Hooks(), 100'000);
  CountedVector<char> kept;
  const absl::Status status = WithAllocator(allocator, [&] {
    const CountedWhenLong<char> brief(100);
    EXPECT_EQ(allocator->bytes_in_use(), 0);
    kept.resize(60'000);
    const CountedWhenLong<char> refused(60'000);
    return absl::OkStatus();
  });
  EXPECT_THAT(status.message(), HasSubstr("memory limit of 100000"));
  EXPECT_GE(allocator->bytes_in_use(), 60'000);
  kept = CountedVector<char>();
  EXPECT_EQ(allocator->bytes_in_use(), 0);
}

TEST(CountedVector, ARefusalOnAWorkerReachesTheCaller) {
  const auto allocator = std::make_shared<Allocator>(Allocator::Hooks(), 1000);
  ThreadPool pool(2);
  for (const size_t size : {5000, 1}) {
    std::atomic<int> arrived = 0;
    const absl::Status status = WithAllocator(allocator, [&] {
      pool.Run(2, 2, [&](int64_t, int thread) {
        ++arrived;
        while (arrived < 2) std::this_thread::yield();
        const CountedVector<char> table(thread == 0 ? 0 : size);
      });
      return absl::OkStatus();
    });
    EXPECT_EQ(absl::IsResourceExhausted(status), size == 5000) << status;
  }
}

TEST(Reservation, CountsAllButItsFirstMegabytes) {
  const auto allocator = std::make_shared<Allocator>(Allocator::Hooks(), 20 << 20);
  {
    Reservation memory;
    ASSERT_TRUE(memory.Add(allocator, 1 << 20).ok());
    EXPECT_EQ(allocator->bytes_in_use(), 0);
    size_t added = 1 << 20;
    while (memory.Add(allocator, 1000).ok()) added += 1000;
    EXPECT_THAT(added, testing::AllOf(testing::Ge(22 << 20), testing::Le(24 << 20)));
  }
  EXPECT_EQ(allocator->bytes_in_use(), 0);
}

}  // namespace
}  // namespace tenon
