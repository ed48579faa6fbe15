#include "core/base/os/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif
#if defined(__linux__)
#include <sys/auxv.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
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

// All zeros for a leaf that the CPU lacks. The compilers' builtins are no help, as they report no
// feature at all for a vendor that they do not know.
struct Leaf {
  explicit Leaf(unsigned leaf, unsigned subleaf = 0) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }

  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

bool HasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The registers that the operating system saves, as bits of XCR0.
unsigned SavedRegisters() {
  unsigned low = 0;
  unsigned high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

// Each set includes all that a compiler may emit for it. Highway would ask for AES too, which no
// kernel uses.
Isa DetectIsa() {
  constexpr unsigned kYmm = 0x6;
  constexpr unsigned kZmm = 0xE6;
  const Leaf extended(7);
  if (!HasAll(Leaf(1).ecx, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                               bit_OSXSAVE | bit_AVX | bit_F16C | bit_FMA) ||
      !HasAll(extended.ebx, bit_AVX2 | bit_BMI | bit_BMI2) || !HasAll(SavedRegisters(), kYmm)) {
    return Isa::kSse2;
  }
  const bool avx512 =
      HasAll(extended.ebx, bit_AVX512F | bit_AVX512CD | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  return avx512 && HasAll(SavedRegisters(), kZmm) ? Isa::kAvx512 : Isa::kAvx2;
}

std::string DetectModel() {
  std::array<unsigned, 13> brand{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned* words = &brand[4 * part];
    __get_cpuid(0x80000002 + part, &words[0], &words[1], &words[2], &words[3]);
  }
  // Virtual machines often report one brand for many generations; the signature tells them apart.
  return absl::StrCat(absl::StripAsciiWhitespace(reinterpret_cast<const char*>(brand.data())), " ",
                      absl::Hex(Leaf(1).eax));
}

#else

#if defined(__aarch64__)
constexpr std::string_view kIsaChoices = "neon";
#elif defined(__wasm_simd128__)
constexpr std::string_view kIsaChoices = "simd128";
#else
constexpr std::string_view kIsaChoices = "baseline";
#endif
constexpr std::array<std::string_view, 1> kIsaNames = {kIsaChoices};

Isa DetectIsa() { return Isa{}; }

// The features, and not the core's own identity, which differs between large and small cores.
std::string DetectModel() {
#if defined(__aarch64__) && defined(__linux__)
  return absl::StrCat("aarch64 ", absl::Hex(getauxval(AT_HWCAP)), " ",
                      absl::Hex(getauxval(AT_HWCAP2)));
#else
  return absl::StrCat(kIsaChoices, " ", HasExtension(Extension::kDotProduct),
                      HasExtension(Extension::kI8mm));
#endif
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

Isa ActiveIsa() {
  static const Isa isa = std::min(DetectIsa(), IsaSetting().value_or(Isa{}));
  return isa;
}

#if defined(__x86_64__)
bool HasExtension(Extension extension) {
  if (IsaSetting() != Isa::kAvx512 || ActiveIsa() == Isa::kSse2) return false;
  const Leaf extended(7);
  if (extension == Extension::kAvxVnni)
    return extended.eax >= 1 && HasAll(Leaf(7, 1).eax, bit_AVXVNNI);
  return ActiveIsa() == Isa::kAvx512 && HasAll(extended.ecx, bit_AVX512VNNI);
}

bool HasBf16Products() {
  // Asking the CPU takes microseconds in a virtual machine.
  static const bool has =
      ActiveIsa() == Isa::kAvx512 && Leaf(7).eax >= 1 && HasAll(Leaf(7, 1).eax, bit_AVX512BF16);
  return has;
}
#else
bool HasExtension([[maybe_unused]] Extension extension) {
#if defined(__aarch64__) && defined(__linux__)
  // Linux's HWCAP_ASIMDDP and HWCAP2_I8MM, which older C libraries do not name.
  return extension == Extension::kDotProduct ? (getauxval(AT_HWCAP) >> 20 & 1) != 0
                                             : (getauxval(AT_HWCAP2) >> 13 & 1) != 0;
#elif defined(__aarch64__) && defined(__APPLE__)
  const char* name = extension == Extension::kDotProduct ? "hw.optional.arm.FEAT_DotProd"
                                                         : "hw.optional.arm.FEAT_I8MM";
  int present = 0;
  size_t size = sizeof(present);
  return sysctlbyname(name, &present, &size, nullptr, 0) == 0 && present != 0;
#else
  return false;
#endif
}

bool HasBf16Products() { return false; }
#endif

absl::Status CheckIsaSetting() {
  if (IsaSetting()) return absl::OkStatus();
  return InvalidError("the environment variable TENON_MAX_ISA must be ", kIsaChoices);
}

int64_t Level2CacheSize() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  return std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
#else
  return 0;
#endif
}

std::string CpuModelName() { return DetectModel(); }

}  // namespace tenon
