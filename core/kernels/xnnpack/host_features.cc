// XNNPACK's questions about the CPU, answered by core/base/os/cpu.
#include <cpuinfo.h>

#include <string_view>

#include "core/base/os/cpu.h"

#if defined(__x86_64__)
extern "C" bool xnn_host_has_feature(const char* name) {
  using tenon::Isa;
  const std::string_view feature = name;
  // Each feature that cpuinfo.h asks for is part of one of these two sets.
  return tenon::ActiveIsa() >= (feature.starts_with("avx512") ? Isa::kAvx512 : Isa::kAvx2);
}
#else
extern "C" bool xnn_host_has_feature(const char* /*name*/) { return false; }
#endif
