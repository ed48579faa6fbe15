#include "core/kernels/naive/algorithms.h"

#include "core/kernels/naive/families.h"

namespace tenon::naive {

std::vector<const Algorithm*> Algorithms() {
  std::vector<const Algorithm*> all;
  for (const std::span<const Algorithm> family : {
           BinaryAlgorithms(),
           ConvAlgorithms(),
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
       }) {
    for (const Algorithm& algorithm : family) all.push_back(&algorithm);
  }
  return all;
}

}  // namespace tenon::naive
