#include "core/kernels/simd/algorithms.h"

#include "core/kernels/simd/common/families.h"

namespace tenon::simd {

std::vector<const Algorithm*> Algorithms() {
  // clang-format off
  return {
      &kConvertColor,
      &kGaussianBlur,
      &kOrientation,
      &kPreprocess,
      &kResize,
      &kResizeNearest,
      &kCopy,
      &kConcat,
      &kGather,
      &kCast,
      &kUnary,
      &kBinary,
      &kClip,
      &kWhere,
      &kAddUpdate,
      &kSoftmax,
      &kLayerNorm,
      &kReduce,
      &kRemap,
      &kWarpAffine,
      &kWarpPerspective,
      &kGridSample,
      &kQuantize,
      &kDequantize,
      &kQuantizedBinary,
      &kDynamicQuantize,
      &kIntegerMatMul,
      &kIntegerBatchMatMul,
      &kIntegerDepthwise,
      &kIntegerConv,
      &kBlockProduct,
      &kGemm,
      &kGemmSecondTile,
      &kBatchMatMul,
      &kDepthwise,
      &kBottleneck,
      &kWinograd4x3Lazy,
      &kWinograd4x3,
      &kWinograd2x3,
      &kConv,
      &kConvSecondTile,
      &kConvTranspose,
      &kPool,
      &kPad,
      &kFill,
      &kFusedAttention,
      &kAttention,
      &kLstm,
  };
  // clang-format on
}

}  // namespace tenon::simd
