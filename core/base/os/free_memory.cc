#include "core/base/os/free_memory.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/os/cgroup.h"
#include "core/base/os/file.h"

namespace tenon {
namespace {

// More than any machine has, and safe to add up. Version 1 writes nearly 2^63 for no limit.
constexpr int64_t kUnlimited = int64_t{1} << 52;

std::optional<int64_t> Parse(std::string_view text) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(text, &number)) return std::nullopt;
  return std::min<uint64_t>(number, kUnlimited);
}

std::optional<int64_t> ReadNumber(const std::string& path) {
  return Parse(ReadFile(path).value_or(""));
}

// A file with lines such as "active_file 4096" or "SwapFree:  4 kB".
class Statistics {
 public:
  explicit Statistics(const std::string& path) : text_(ReadFile(path).value_or("")) {}

  int64_t Bytes(std::string_view key, int64_t if_missing = 0) const {
    for (const std::string_view line : absl::StrSplit(text_, '\n')) {
      if (!line.starts_with(key)) continue;
      const std::vector<std::string_view> words =
          absl::StrSplit(line, absl::ByAnyChar(": \t"), absl::SkipEmpty());
      if (words.size() < 2 || words[0] != key) continue;
      const std::optional<int64_t> number = Parse(words[1]);
      if (number) return std::min(*number * (words.back() == "kB" ? 1024 : 1), kUnlimited);
    }
    return if_missing;
  }

 private:
  std::string text_;
};

int64_t FreeInVersion2(const std::string& folder, int64_t free_swap) {
  const std::optional<int64_t> limit = ReadNumber(folder + "/memory.max");
  if (!limit) return kUnlimited;
  const Statistics stat(folder + "/memory.stat");
  const int64_t cache =
      stat.Bytes("active_file") + stat.Bytes("inactive_file") + stat.Bytes("slab_reclaimable");
  const int64_t swap = ReadNumber(folder + "/memory.swap.max").value_or(kUnlimited) -
                       ReadNumber(folder + "/memory.swap.current").value_or(0);
  return *limit - ReadNumber(folder + "/memory.current").value_or(0) + cache +
         std::clamp<int64_t>(swap, 0, free_swap);
}

int64_t FreeInVersion1(const std::string& folder, int64_t free_swap) {
  const std::optional<int64_t> own_limit = ReadNumber(folder + "/memory.limit_in_bytes");
  if (!own_limit) return kUnlimited;
  // Its hierarchical limits include those of the ancestors that a container cannot see.
  const Statistics stat(folder + "/memory.stat");
  const int64_t limit = std::min(*own_limit, stat.Bytes("hierarchical_memory_limit", kUnlimited));
  const int64_t memory = limit - ReadNumber(folder + "/memory.usage_in_bytes").value_or(0);
  const int64_t with_swap = stat.Bytes("hierarchical_memsw_limit", kUnlimited) -
                            ReadNumber(folder + "/memory.memsw.usage_in_bytes").value_or(0);
  return std::min(memory + free_swap, with_swap) + stat.Bytes("total_active_file") +
         stat.Bytes("total_inactive_file");
}

}  // namespace

FreeMemory MeasureFreeMemory(int64_t granted, const std::string& root) {
  if (!kHasCgroups) return {kUnlimited, "machine"};
  const Statistics machine(root + "/proc/meminfo");
  const int64_t free_swap = machine.Bytes("SwapFree");
  FreeMemory free{machine.Bytes("MemAvailable", kUnlimited) + free_swap, "machine"};
  for (const std::string& folder : CgroupFolders("memory", root)) {
    const int64_t bytes =
        std::min(FreeInVersion1(folder, free_swap), FreeInVersion2(folder, free_swap));
    if (bytes < free.bytes) free = {bytes, "cgroup"};
  }
  const Statistics process(root + "/proc/self/status");
  const int64_t touched =
      process.Bytes("RssAnon", process.Bytes("VmRSS", granted)) + process.Bytes("VmSwap");
  free.bytes = std::max<int64_t>(free.bytes - std::max<int64_t>(granted - touched, 0), 0);
  return free;
}

}  // namespace tenon
