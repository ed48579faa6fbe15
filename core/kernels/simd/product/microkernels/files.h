// What each file of this folder adds to the table: its microkernels for the instruction set in use,
// or none if the CPU lacks what they need.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FILES_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FILES_H_

#include <span>

#include "core/kernels/simd/product/microkernel.h"

namespace tenon::simd {

using MicrokernelList = std::span<const Microkernel>;

MicrokernelList F32Microkernels();
MicrokernelList HalfMicrokernels();
MicrokernelList Bf16Microkernels();
MicrokernelList BlockMicrokernels();
MicrokernelList QuadMicrokernels();
MicrokernelList VnniMicrokernels();
MicrokernelList I8mmMicrokernels();
MicrokernelList DotProductMicrokernels();
MicrokernelList SaturatingMicrokernels();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNELS_FILES_H_
