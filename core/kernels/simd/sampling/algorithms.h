// This folder's algorithms, which sample feature maps. Vectors run across the channels.
#ifndef TENON_CORE_KERNELS_SIMD_SAMPLING_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_SAMPLING_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kRoiAlign;
extern const Algorithm kMaxRoiPool;
extern const Algorithm kFeatureSample;
extern const Algorithm kAffineGrid;

inline constexpr const Algorithm* kSamplingAlgorithms[] = {&kRoiAlign, &kMaxRoiPool,
                                                           &kFeatureSample, &kAffineGrid};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_SAMPLING_ALGORITHMS_H_
