#include "core/kernels/naive/algorithms.h"

#include "core/kernels/naive/common/families.h"

namespace tenon::naive {

std::vector<const Algorithm*> Algorithms() {
  std::vector<const Algorithm*> all;
  for (const std::span<const Algorithm> family : {
           // clang-format off
           AttentionAlgorithms(),
           BinaryAlgorithms(),
           BitPackingAlgorithms(),
           BlockGatherAlgorithms(),
           BlurAlgorithms(),
           BottleneckAlgorithms(),
           ColorAlgorithms(),
           ComponentAlgorithms(),
           ConvAlgorithms(),
           ConvTransposeAlgorithms(),
           CumulativeAlgorithms(),
           DecoderStateAlgorithms(),
           DetectionAlgorithms(),
           EinsumAlgorithms(),
           FitAlgorithms(),
           GridSampleAlgorithms(),
           GroupQueryAttentionAlgorithms(),
           HullAlgorithms(),
           ImageAlgorithms(),
           IndexingAlgorithms(),
           KeyMaskAlgorithms(),
           MapAlgorithms(),
           MatMulAlgorithms(),
           MorphologyAlgorithms(),
           MovementAlgorithms(),
           NgramAlgorithms(),
           NormalizationAlgorithms(),
           OrderingAlgorithms(),
           OtherElementwiseAlgorithms(),
           PatchAlgorithms(),
           PoolAlgorithms(),
           PreprocessAlgorithms(),
           QuantizeAlgorithms(),
           QuantizedProductAlgorithms(),
           RandomAlgorithms(),
           RecurrentAlgorithms(),
           ReduceAlgorithms(),
           RegionAlgorithms(),
           RemapGradientAlgorithms(),
           ResizeAlgorithms(),
           RotaryAlgorithms(),
           ScatterAlgorithms(),
           ShapeAlgorithms(),
           SignalAlgorithms(),
           SoftmaxAlgorithms(),
           StandardizationAlgorithms(),
           UnaryAlgorithms(),
           UnpoolAlgorithms(),
           ViewAlgorithms(),
           WarpAlgorithms(),
           // clang-format on
       }) {
    for (const Algorithm& algorithm : family) all.push_back(&algorithm);
  }
  return all;
}

}  // namespace tenon::naive
