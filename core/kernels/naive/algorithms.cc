#include "core/kernels/naive/algorithms.h"

#include "core/kernels/naive/families.h"

namespace tenon::naive {

std::vector<const Algorithm*> Algorithms() {
  std::vector<const Algorithm*> all;
  for (const std::span<const Algorithm> family : {
           // clang-format off
           AttentionAlgorithms(),
           BinaryAlgorithms(),
           BlurAlgorithms(),
           BottleneckAlgorithms(),
           ColorAlgorithms(),
           ConvAlgorithms(),
           ConvTransposeAlgorithms(),
           DecoderStateAlgorithms(),
           DetectionAlgorithms(),
           EinsumAlgorithms(),
           GridSampleAlgorithms(),
           ImageAlgorithms(),
           IndexingAlgorithms(),
           MapAlgorithms(),
           MatMulAlgorithms(),
           MovementAlgorithms(),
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
           RemapGradientAlgorithms(),
           ResizeAlgorithms(),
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
