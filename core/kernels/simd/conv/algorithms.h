// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kIntegerDepthwise;
extern const Algorithm kDirectConv;
extern const Algorithm kDepthwise;
extern const Algorithm kBottleneck;
extern const Algorithm kWinograd4x3Lazy;
extern const Algorithm kWinograd4x3;
extern const Algorithm kWinograd2x3;
extern const Algorithm kConvBf16;
extern const Algorithm kConv;
extern const Algorithm kConvSecondTile;
extern const Algorithm kConvTranspose;
extern const Algorithm kUnpackedConv;
extern const Algorithm kDeformConv;
extern const Algorithm kCausalConv;
extern const Algorithm kPool;
extern const Algorithm kPoolTaps;
extern const Algorithm kRepackedIntegerDepthwise;
extern const Algorithm kRepackedDeformConv;

inline constexpr const Algorithm* kConvAlgorithms[] = {
    &kIntegerDepthwise,
    &kDirectConv,
    &kDepthwise,
    &kBottleneck,
    &kWinograd4x3Lazy,
    &kWinograd4x3,
    &kWinograd2x3,
    &kConvBf16,
    &kConv,
    &kConvSecondTile,
    &kConvTranspose,
    &kUnpackedConv,
    &kDeformConv,
    &kCausalConv,
    &kPool,
    &kPoolTaps,
    &kRepackedIntegerDepthwise,
    &kRepackedDeformConv,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_ALGORITHMS_H_
