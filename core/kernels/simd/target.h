// Which build of the vector kernels runs, for those who may not see Highway.
#ifndef TENON_CORE_KERNELS_SIMD_TARGET_H_
#define TENON_CORE_KERNELS_SIMD_TARGET_H_

#include <string_view>

namespace tenon::simd {

// Highway's name for it, such as "SSE2" or "AVX2".
std::string_view TargetName();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_TARGET_H_
