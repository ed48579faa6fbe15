#include "core/base/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace tenon {
namespace {

#if defined(__x86_64__)

constexpr std::array<std::string_view, 3> kIsaNames = {"sse2", "avx2", "avx512"};
constexpr std::string_view kIsaChoices = "sse2, avx2 or avx512";

Isa DetectIsa() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::kSse2;
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::kAvx512 : Isa::kAvx2;
}

std::string DetectModel() {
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

#else

constexpr std::array<std::string_view, 1> kIsaNames = {"neon"};
constexpr std::string_view kIsaChoices = "neon";

Isa DetectIsa() { return Isa::kNeon; }

// The features, and not the core's own identity, which differs between large and small cores.
std::string DetectModel() {
  return absl::StrCat("aarch64 ", absl::Hex(getauxval(AT_HWCAP)), " ",
                      absl::Hex(getauxval(AT_HWCAP2)));
}

#endif

// Empty if the setting names no instruction set.
std::optional<Isa> IsaSetting() {
  static const std::optional<Isa> setting = []() -> std::optional<Isa> {
    const char* text = std::getenv("TENON_MAX_ISA");
    if (text == nullptr || *text == '\0') return static_cast<Isa>(kIsaNames.size() - 1);
    for (size_t i = 0; i < kIsaNames.size(); ++i) {
      if (absl::EqualsIgnoreCase(text, kIsaNames[i])) return static_cast<Isa>(i);
    }
    return std::nullopt;
  }();
  return setting;
}

}  // namespace

std::string_view IsaName(Isa isa) { return kIsaNames[static_cast<size_t>(isa)]; }

Isa MaxAllowedIsa() { return IsaSetting().value_or(Isa{}); }

Isa ActiveIsa() {
  static const Isa isa = std::min(DetectIsa(), MaxAllowedIsa());
  return isa;
}

absl::Status CheckIsaSetting() {
  if (IsaSetting()) return absl::OkStatus();
  return InvalidError("the environment variable TENON_MAX_ISA must be ", kIsaChoices);
}

std::string CpuModelName() { return DetectModel(); }

}  // namespace tenon
