#include "core/base/cpu.h"

#include <cpuid.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/arithmetic.h"
#include "core/base/file.h"

namespace tenon {
namespace {

constexpr std::array<std::string_view, 3> kIsaNames = {"sse2", "avx2", "avx512"};

// Empty if the setting names no instruction set.
std::optional<Isa> IsaSetting() {
  static const std::optional<Isa> setting = []() -> std::optional<Isa> {
    const char* text = std::getenv("TENON_MAX_ISA");
    if (text == nullptr || *text == '\0') return Isa::kAvx512;
    for (size_t i = 0; i < kIsaNames.size(); ++i) {
      if (absl::EqualsIgnoreCase(text, kIsaNames[i])) return static_cast<Isa>(i);
    }
    return std::nullopt;
  }();
  return setting;
}

Isa DetectIsa() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::kSse2;
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::kAvx512 : Isa::kAvx2;
}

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

std::string_view IsaName(Isa isa) { return kIsaNames[static_cast<size_t>(isa)]; }

Isa MaxAllowedIsa() { return IsaSetting().value_or(Isa::kSse2); }

Isa ActiveIsa() {
  static const Isa isa = std::min(DetectIsa(), MaxAllowedIsa());
  return isa;
}

absl::Status CheckIsaSetting() {
  if (IsaSetting()) return absl::OkStatus();
  return InvalidError("the environment variable TENON_MAX_ISA must be sse2, avx2 or avx512");
}

std::string CpuModelName() {
  std::array<unsigned, 13> brand{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned* words = &brand[4 * part];
    __get_cpuid(0x80000002 + part, &words[0], &words[1], &words[2], &words[3]);
  }
  // Virtual machines often report one brand for many generations; the signature tells them apart.
  std::array<unsigned, 4> leaf{};
  __get_cpuid(1, leaf.data(), &leaf[1], &leaf[2], &leaf[3]);
  return absl::StrCat(absl::StripAsciiWhitespace(reinterpret_cast<const char*>(brand.data())), " ",
                      absl::Hex(leaf[0]));
}

int AvailableCores(const std::string& root) {
  cpu_set_t mask;
  int64_t cores = sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask)
                                                                 : sysconf(_SC_NPROCESSORS_ONLN);
  const std::string groups = ReadOrEmpty(root + "/proc/self/cgroup");
  for (const std::string_view line : absl::StrSplit(groups, '\n')) {
    const std::vector<std::string_view> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const bool version_1 = absl::StrContains(absl::StrCat(",", fields[1], ","), ",cpu,");
    if (!version_1 && !fields[1].empty()) continue;
    // Any ancestor's quota binds too, and a container sees its own group as the top one.
    const std::string mount = root + (version_1 ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup");
    std::string_view group = fields[2];
    for (; group.starts_with('/'); group = group.substr(0, group.rfind('/'))) {
      cores = std::min(cores, QuotaCores(absl::StrCat(mount, group)));
    }
    cores = std::min(cores, QuotaCores(mount));
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

}  // namespace tenon
