// The naive algorithms of each family.
#ifndef TENON_CORE_KERNELS_NAIVE_FAMILIES_H_
#define TENON_CORE_KERNELS_NAIVE_FAMILIES_H_

#include <span>
#include <string_view>

#include "core/kernels/algorithm.h"

namespace tenon::naive {

inline constexpr std::string_view kName = "naive";
inline constexpr AlgorithmAttributes kAttributes = kReproducible | kNaive;

std::span<const Algorithm> BinaryAlgorithms();
std::span<const Algorithm> ConvAlgorithms();
std::span<const Algorithm> ImageAlgorithms();
std::span<const Algorithm> MatMulAlgorithms();
std::span<const Algorithm> MovementAlgorithms();
std::span<const Algorithm> NormalizationAlgorithms();
std::span<const Algorithm> OtherElementwiseAlgorithms();
std::span<const Algorithm> PoolAlgorithms();
std::span<const Algorithm> ReduceAlgorithms();
std::span<const Algorithm> ShapeAlgorithms();
std::span<const Algorithm> SoftmaxAlgorithms();
std::span<const Algorithm> UnaryAlgorithms();
std::span<const Algorithm> ViewAlgorithms();

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_FAMILIES_H_
