// What an algorithm promises about itself. The property test holds each one to its word.
#ifndef TENON_CORE_KERNELS_ALGORITHM_ATTRIBUTES_H_
#define TENON_CORE_KERNELS_ALGORITHM_ATTRIBUTES_H_

#include <cstdint>
#include <string>

namespace tenon {

// Numbered as in the C interface.
using AlgorithmAttributes = uint32_t;

// The same bits on every run and for every thread count.
inline constexpr AlgorithmAttributes kReproducible = 1;
// The reference. Profiling leaves it out when anything else applies.
inline constexpr AlgorithmAttributes kNaive = 2;
// That it applies to one shape says nothing of another.
inline constexpr AlgorithmAttributes kUsableDependOnShape = 4;
// A sample's bits may differ between running alone and in a batch.
inline constexpr AlgorithmAttributes kAccuracyDependOnBatch = 8;

// Such as "REPRODUCIBLE | NAIVE", or "DEFAULT" for none.
std::string AttributesText(AlgorithmAttributes attributes);

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_ALGORITHM_ATTRIBUTES_H_
