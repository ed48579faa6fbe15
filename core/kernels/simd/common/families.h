// This backend's algorithms, each defined in the file of its family.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_FAMILIES_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_FAMILIES_H_

#include "core/kernels/algorithm.h"

namespace tenon::simd {

// A Packer's `pays`, for an algorithm that is a variant of the one before it.
inline bool OnlyWhenTuned(const Constants& /*constants*/) { return false; }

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
extern const Algorithm kQuantize;
extern const Algorithm kDequantize;
extern const Algorithm kQuantizedBinary;
extern const Algorithm kDynamicQuantize;
extern const Algorithm kIntegerMatMul;
extern const Algorithm kIntegerBatchMatMul;
extern const Algorithm kIntegerDepthwise;
extern const Algorithm kIntegerConv;
extern const Algorithm kBlockProduct;
extern const Algorithm kGemm;
extern const Algorithm kGemmSecondTile;
extern const Algorithm kBatchMatMul;
extern const Algorithm kDepthwise;
extern const Algorithm kBottleneck;
extern const Algorithm kFill;
extern const Algorithm kWinograd4x3Lazy;
extern const Algorithm kWinograd4x3;
extern const Algorithm kWinograd2x3;
extern const Algorithm kConv;
extern const Algorithm kConvSecondTile;
extern const Algorithm kConvTranspose;
extern const Algorithm kPool;
extern const Algorithm kPad;
extern const Algorithm kFusedAttention;
extern const Algorithm kAttention;
extern const Algorithm kLstm;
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

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_FAMILIES_H_
