// Highway's choice of instruction set at run time, held within TENON_MAX_ISA.
#ifndef TENON_CORE_KERNELS_SIMD_DISPATCH_H_
#define TENON_CORE_KERNELS_SIMD_DISPATCH_H_

namespace tenon::simd {

// Has an effect only the first time.
void CapTargets();

}  // namespace tenon::simd

// The best build of a function that HWY_EXPORT has listed.
#define TENON_DISPATCH(function) (::tenon::simd::CapTargets(), HWY_DYNAMIC_POINTER(function))

#endif  // TENON_CORE_KERNELS_SIMD_DISPATCH_H_
