// XNNPACK's questions about the CPU, answered within TENON_MAX_ISA.
#include <cpuinfo.h>

#include <string_view>

#include "core/base/cpu.h"

#if defined(__x86_64__)
extern "C" bool xnn_host_has_feature(const char* name) {
  using tenon::Isa;
  struct Feature {
    std::string_view name;
    Isa least_cap;
    int supported;
  };
  __builtin_cpu_init();
  const Feature features[] = {
      {"ssse3", Isa::kAvx2, __builtin_cpu_supports("ssse3")},
      {"sse4.1", Isa::kAvx2, __builtin_cpu_supports("sse4.1")},
      {"avx", Isa::kAvx2, __builtin_cpu_supports("avx")},
      {"f16c", Isa::kAvx2, __builtin_cpu_supports("f16c")},
      {"fma", Isa::kAvx2, __builtin_cpu_supports("fma")},
      {"avx2", Isa::kAvx2, __builtin_cpu_supports("avx2")},
      // The cap avx2 stands for a CPU that has no VNNI of any width.
      {"avxvnni", Isa::kAvx512, __builtin_cpu_supports("avxvnni")},
      {"avx512f", Isa::kAvx512, __builtin_cpu_supports("avx512f")},
      {"avx512bw", Isa::kAvx512, __builtin_cpu_supports("avx512bw")},
      {"avx512dq", Isa::kAvx512, __builtin_cpu_supports("avx512dq")},
      {"avx512vl", Isa::kAvx512, __builtin_cpu_supports("avx512vl")},
      {"avx512vbmi", Isa::kAvx512, __builtin_cpu_supports("avx512vbmi")},
      {"avx512vnni", Isa::kAvx512, __builtin_cpu_supports("avx512vnni")},
  };
  for (const Feature& feature : features) {
    if (feature.name == name) {
      return feature.supported != 0 && tenon::MaxAllowedIsa() >= feature.least_cap;
    }
  }
  return false;
}
#else
extern "C" bool xnn_host_has_feature(const char* /*name*/) { return false; }
#endif
