#include "core/base/os/cores.h"

#if defined(__linux__)
#include <sched.h>
#elif defined(_WIN32)
#include <windows.h>
#undef ReplaceFile
#endif

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/arithmetic.h"
#include "core/base/os/cgroup.h"
#include "core/base/os/file.h"

namespace tenon {
namespace {

std::string ReadOrEmpty(const std::string& path) { return ReadFile(path).value_or(""); }

// The quota of one cgroup folder, of version 2 or 1, in whole cores.
int64_t QuotaCores(const std::string& folder) {
  std::string text = ReadOrEmpty(folder + "/cpu.max");
  if (text.empty()) {
    text = ReadOrEmpty(folder + "/cpu.cfs_quota_us") + ReadOrEmpty(folder + "/cpu.cfs_period_us");
  }
  const std::vector<std::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  int64_t quota = 0;
  int64_t period = 0;
  const bool limited = words.size() == 2 && absl::SimpleAtoi(words[0], &quota) &&
                       absl::SimpleAtoi(words[1], &period) && quota > 0 && period > 0;
  return limited ? CeilDiv(quota, period) : INT64_MAX;
}

}  // namespace

std::vector<int> AllowedCores() {
  std::vector<int> cores;
#if defined(__linux__)
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
#elif defined(_WIN32)
  DWORD_PTR mask = 0;
  DWORD_PTR machine = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &mask, &machine);
  for (int core = 0; mask != 0; ++core, mask >>= 1) {
    if ((mask & 1) != 0) cores.push_back(core);
  }
#endif
  return cores;
}

int AvailableCores(const std::string& root) {
  int64_t cores = std::ssize(AllowedCores());
  if (cores == 0) cores = std::thread::hardware_concurrency();
  for (const std::string& folder : CgroupFolders("cpu", root)) {
    cores = std::min(cores, QuotaCores(folder));
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

}  // namespace tenon
