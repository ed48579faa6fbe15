// The naive algorithms of each family.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_FAMILIES_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_FAMILIES_H_

#include <span>
#include <string_view>

#include "core/kernels/algorithm.h"

namespace tenon::naive {

inline constexpr std::string_view kName = "naive";
inline constexpr AlgorithmAttributes kAttributes = kReproducible | kNaive;

std::span<const Algorithm> AttentionAlgorithms();
std::span<const Algorithm> BinaryAlgorithms();
std::span<const Algorithm> BitPackingAlgorithms();
std::span<const Algorithm> BlockGatherAlgorithms();
std::span<const Algorithm> BlurAlgorithms();
std::span<const Algorithm> BottleneckAlgorithms();
std::span<const Algorithm> ColorAlgorithms();
std::span<const Algorithm> ComponentAlgorithms();
std::span<const Algorithm> ConvAlgorithms();
std::span<const Algorithm> ConvTransposeAlgorithms();
std::span<const Algorithm> CumulativeAlgorithms();
std::span<const Algorithm> DecoderStateAlgorithms();
std::span<const Algorithm> DetectionAlgorithms();
std::span<const Algorithm> EinsumAlgorithms();
std::span<const Algorithm> FitAlgorithms();
std::span<const Algorithm> GridSampleAlgorithms();
std::span<const Algorithm> GroupQueryAttentionAlgorithms();
std::span<const Algorithm> HullAlgorithms();
std::span<const Algorithm> ImageAlgorithms();
std::span<const Algorithm> IndexingAlgorithms();
std::span<const Algorithm> KeyMaskAlgorithms();
std::span<const Algorithm> MapAlgorithms();
std::span<const Algorithm> MatMulAlgorithms();
std::span<const Algorithm> MorphologyAlgorithms();
std::span<const Algorithm> MovementAlgorithms();
std::span<const Algorithm> NgramAlgorithms();
std::span<const Algorithm> NormalizationAlgorithms();
std::span<const Algorithm> OrderingAlgorithms();
std::span<const Algorithm> OtherElementwiseAlgorithms();
std::span<const Algorithm> PatchAlgorithms();
std::span<const Algorithm> PoolAlgorithms();
std::span<const Algorithm> PreprocessAlgorithms();
std::span<const Algorithm> QuantizeAlgorithms();
std::span<const Algorithm> QuantizedProductAlgorithms();
std::span<const Algorithm> RandomAlgorithms();
std::span<const Algorithm> RecurrentAlgorithms();
std::span<const Algorithm> ReduceAlgorithms();
std::span<const Algorithm> RegionAlgorithms();
std::span<const Algorithm> RemapGradientAlgorithms();
std::span<const Algorithm> ResizeAlgorithms();
std::span<const Algorithm> RotaryAlgorithms();
std::span<const Algorithm> ScatterAlgorithms();
std::span<const Algorithm> ShapeAlgorithms();
std::span<const Algorithm> SignalAlgorithms();
std::span<const Algorithm> SoftmaxAlgorithms();
std::span<const Algorithm> StandardizationAlgorithms();
std::span<const Algorithm> UnaryAlgorithms();
std::span<const Algorithm> UnpoolAlgorithms();
std::span<const Algorithm> ViewAlgorithms();
std::span<const Algorithm> WarpAlgorithms();

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_FAMILIES_H_
