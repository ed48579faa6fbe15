#include "core/kernels/naive/algorithms.h"

#include "core/kernels/naive/families.h"

namespace tenon::naive {

std::vector<const Algorithm*> Algorithms() {
  std::vector<const Algorithm*> all;
  for (const std::span<const Algorithm> family : {
           BinaryAlgorithms(),
           ConvAlgorithms(),
           DetectionAlgorithms(),
           IndexingAlgorithms(),
           OrderingAlgorithms(),
           QuantizeAlgorithms(),
           ImageAlgorithms(),
           MatMulAlgorithms(),
           MovementAlgorithms(),
           NormalizationAlgorithms(),
           OtherElementwiseAlgorithms(),
           PoolAlgorithms(),
           ReduceAlgorithms(),
           ShapeAlgorithms(),
           SoftmaxAlgorithms(),
           UnaryAlgorithms(),
           ViewAlgorithms(),
           AttentionAlgorithms(),    BinaryAlgorithms(),        BlurAlgorithms(),
           ColorAlgorithms(),        ConvAlgorithms(),          ConvTransposeAlgorithms(),
           DecoderStateAlgorithms(), EinsumAlgorithms(),        GridSampleAlgorithms(),
           ImageAlgorithms(),        MapAlgorithms(),           MatMulAlgorithms(),
           MovementAlgorithms(),     NormalizationAlgorithms(), OtherElementwiseAlgorithms(),
           PoolAlgorithms(),         PreprocessAlgorithms(),    RecurrentAlgorithms(),
           ReduceAlgorithms(),       RemapGradientAlgorithms(), ResizeAlgorithms(),
           ShapeAlgorithms(),        SoftmaxAlgorithms(),       StandardizationAlgorithms(),
           UnaryAlgorithms(),        UnpoolAlgorithms(),        ViewAlgorithms(),
           WarpAlgorithms(),
       }) {
    for (const Algorithm& algorithm : family) all.push_back(&algorithm);
  }
  return all;
}

}  // namespace tenon::naive
