// Which build of the vector kernels runs, for those who may not see Highway.
#ifndef TENON_CORE_KERNELS_SIMD_TARGET_H_
#define TENON_CORE_KERNELS_SIMD_TARGET_H_

#include <string_view>

namespace tenon::simd {

// Highway's name for that of the products: "SSE2", "AVX2", "AVX3" or "AVX3_DL". Kernels that do not
// include wide_targets.h stop at AVX2.
std::string_view TargetName();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_TARGET_H_
