// XNNPACK's questions about the CPU, answered within TENON_MAX_ISA.
#include <cpuinfo.h>

#include <array>
#include <string_view>

#include "core/base/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>

extern "C" bool xnn_host_has_feature(const char* name) {
  using tenon::Isa;
  struct Feature {
    std::string_view name;
    Isa least_cap;
    bool supported;
  };
  __builtin_cpu_init();
  // Clang 16's builtin does not know these two.
  std::array<unsigned, 4> basic{};
  std::array<unsigned, 4> extended{};
  __get_cpuid(1, basic.data(), &basic[1], &basic[2], &basic[3]);
  __get_cpuid_count(7, 1, extended.data(), &extended[1], &extended[2], &extended[3]);
  const bool f16c = __builtin_cpu_supports("avx") && (basic[2] & bit_F16C) != 0;
  const bool avx_vnni = __builtin_cpu_supports("avx2") && (extended[0] & bit_AVXVNNI) != 0;
  const Feature features[] = {
      {"ssse3", Isa::kAvx2, __builtin_cpu_supports("ssse3") != 0},
      {"sse4.1", Isa::kAvx2, __builtin_cpu_supports("sse4.1") != 0},
      {"avx", Isa::kAvx2, __builtin_cpu_supports("avx") != 0},
      {"f16c", Isa::kAvx2, f16c},
      {"fma", Isa::kAvx2, __builtin_cpu_supports("fma") != 0},
      {"avx2", Isa::kAvx2, __builtin_cpu_supports("avx2") != 0},
      // The cap avx2 stands for a CPU that has no VNNI of any width.
      {"avxvnni", Isa::kAvx512, avx_vnni},
      {"avx512f", Isa::kAvx512, __builtin_cpu_supports("avx512f") != 0},
      {"avx512bw", Isa::kAvx512, __builtin_cpu_supports("avx512bw") != 0},
      {"avx512dq", Isa::kAvx512, __builtin_cpu_supports("avx512dq") != 0},
      {"avx512vl", Isa::kAvx512, __builtin_cpu_supports("avx512vl") != 0},
      {"avx512vbmi", Isa::kAvx512, __builtin_cpu_supports("avx512vbmi") != 0},
      {"avx512vnni", Isa::kAvx512, __builtin_cpu_supports("avx512vnni") != 0},
  };
  for (const Feature& feature : features) {
    if (feature.name == name) {
      return feature.supported && tenon::MaxAllowedIsa() >= feature.least_cap;
    }
  }
  return false;
}
#else
extern "C" bool xnn_host_has_feature(const char* /*name*/) { return false; }
#endif
