// This folder's algorithms. Of those for one operator, the first that qualifies is chosen.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_ALGORITHMS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_ALGORITHMS_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kConvertColor;
extern const Algorithm kGaussianBlur;
extern const Algorithm kOrientation;
extern const Algorithm kPreprocess;
extern const Algorithm kResize;
extern const Algorithm kResizeNearest;
extern const Algorithm kRemap;
extern const Algorithm kWarpAffine;
extern const Algorithm kWarpPerspective;
extern const Algorithm kGridSample;
extern const Algorithm kResizeVolume;
extern const Algorithm kRecolor;
extern const Algorithm kSeparableFilter;
extern const Algorithm kThreshold;
extern const Algorithm kMorphology;
extern const Algorithm kComponents;
extern const Algorithm kContours;

inline constexpr const Algorithm* kImageAlgorithms[] = {
    &kConvertColor,  &kGaussianBlur, &kOrientation,     &kPreprocess,      &kResize,
    &kResizeNearest, &kRemap,        &kWarpAffine,      &kWarpPerspective, &kGridSample,
    &kResizeVolume,  &kRecolor,      &kSeparableFilter, &kThreshold,       &kMorphology,
    &kComponents,    &kContours,
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_ALGORITHMS_H_
