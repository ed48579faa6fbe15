// This backend's algorithms, each defined in the file of its family.
#ifndef TENON_CORE_KERNELS_SIMD_FAMILIES_H_
#define TENON_CORE_KERNELS_SIMD_FAMILIES_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

extern const Algorithm kCopy;
extern const Algorithm kConcat;
extern const Algorithm kGather;
extern const Algorithm kCast;
extern const Algorithm kUnary;
extern const Algorithm kBinary;
extern const Algorithm kClip;
extern const Algorithm kWhere;
extern const Algorithm kAddUpdate;
extern const Algorithm kSoftmax;
extern const Algorithm kLayerNorm;
extern const Algorithm kReduce;
extern const Algorithm kMatMulInteger;
extern const Algorithm kDynamicQuantize;
extern const Algorithm kRemap;
extern const Algorithm kWarpAffine;
extern const Algorithm kWarpPerspective;
extern const Algorithm kGridSample;
extern const Algorithm kConvertColor;
extern const Algorithm kGaussianBlur;
extern const Algorithm kOrientation;
extern const Algorithm kPreprocess;
extern const Algorithm kResize;
extern const Algorithm kResizeNearest;

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_FAMILIES_H_
