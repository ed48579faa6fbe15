// Has Highway use the instruction set that core/base/os/cpu chose, and not detect one of its own.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_DISPATCH_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_DISPATCH_H_

namespace tenon::simd {

// Has an effect only the first time.
void ChooseTarget();

}  // namespace tenon::simd

// The best build of a function that HWY_EXPORT has listed.
#define TENON_DISPATCH(function) (::tenon::simd::ChooseTarget(), HWY_DYNAMIC_POINTER(function))

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_DISPATCH_H_
