// Runs work in a child process that is killed if it needs too much memory, time or stack.
#ifndef TENON_TESTS_LIMITS_CAPPED_H_
#define TENON_TESTS_LIMITS_CAPPED_H_

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <functional>
#include <string>

#include "absl/base/config.h"
#include "core/base/os/file.h"
#include "gtest/gtest.h"

namespace tenon::test {

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
inline constexpr int kSanitizerCost = 10;
#else
inline constexpr int kSanitizerCost = 1;
#endif

// A line of /proc/self/status, such as "VmRSS".
inline int64_t ProcessBytes(const std::string& key) {
  const std::string status = ReadFile("/proc/self/status").value();
  return std::stoll(status.substr(status.find(key + ":") + key.size() + 1)) * 1024;
}

// The child's failures are this test's. Returns the most memory that `work` added.
inline int64_t RunCapped(std::function<void()> work) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    malloc_trim(0);  // Or the work would hide in what the parent has freed.
    const rlim_t bytes = ProcessBytes("VmSize") + (int64_t{2} << 30) * kSanitizerCost;
    const rlim_t seconds = rlim_t{20} * kSanitizerCost;
    const rlimit memory = {bytes, bytes};
    const rlimit time = {seconds, seconds};
    setrlimit(RLIMIT_AS, &memory);
    setrlimit(RLIMIT_CPU, &time);
    std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
    const int64_t before = ProcessBytes("VmRSS");
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, size_t{1 << 20} * kSanitizerCost);
    const auto start = [](void* function) -> void* {
      (*static_cast<std::function<void()>*>(function))();
      return nullptr;
    };
    pthread_t thread{};
    if (pthread_create(&thread, &small_stack, start, &work) != 0) _exit(2);
    pthread_join(thread, nullptr);
    const int64_t added = ProcessBytes("VmHWM") - before;
    std::fflush(stdout);
    _exit(write(ends[1], &added, sizeof(added)) < 0 || testing::Test::HasFailure() ? 1 : 0);
  }
  close(ends[1]);
  int64_t added = 0;
  int status = 0;
  EXPECT_EQ(read(ends[0], &added, sizeof(added)), sizeof(added));
  close(ends[0]);
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  return added;
}

}  // namespace tenon::test

#endif  // TENON_TESTS_LIMITS_CAPPED_H_
