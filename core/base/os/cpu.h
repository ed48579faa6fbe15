// What the CPU can do, and how much of it this process may use.
#ifndef TENON_CORE_BASE_OS_CPU_H_
#define TENON_CORE_BASE_OS_CPU_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

// From the baseline up.
#if defined(__x86_64__)
enum class Isa { kSse2, kAvx2, kAvx512 };
#elif defined(__aarch64__)
enum class Isa { kNeon };
#else
enum class Isa { kBaseline };
#endif

std::string_view IsaName(Isa isa);

// The best set that the CPU has and TENON_MAX_ISA allows. Fixed at first use. Every backend follows
// this and HasExtension, and none asks the CPU itself.
Isa ActiveIsa();

#if defined(__x86_64__)
enum class Extension { kAvxVnni, kAvx512Vnni };
#else
enum class Extension { kDotProduct, kI8mm };
#endif

// On x86, a cap below avx512 stands for a CPU that has none.
bool HasExtension(Extension extension);
// Whether our kernels can multiply bf16 directly.
bool HasBf16Products();

// Refuses a TENON_MAX_ISA that names no instruction set.
absl::Status CheckIsaSetting();

// In bytes; 0 if the system does not say.
int64_t Level2CacheSize();

// Tells one design of CPU from another.
std::string CpuModelName();

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_CPU_H_
