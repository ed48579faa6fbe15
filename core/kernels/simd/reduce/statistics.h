// The passes that several operators have in common. Each gives lists, with a number for each fiber.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_STATISTICS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_STATISTICS_H_

#include <cstdint>

#include "core/kernels/simd/elementwise/tile_program.h"
#include "core/kernels/simd/reduce/fiber_block.h"

namespace tenon::simd {

// A NaN beats every number.
int64_t* PositionsOfExtremes(FiberBlock& block, bool largest, bool last);

// The rest are for floats. These two overflow only if their results do.
double* MeansOf(FiberBlock& block);
double* EuclideanNormsOf(FiberBlock& block);

struct Moments {
  double* means = nullptr;
  double* variances = nullptr;
};
Moments MomentsOf(FiberBlock& block);

// log(sum(exp(x - peak))), accurate also where it is tiny. `peaks` has the lanes' dtype.
double* LogSumsOfExponentials(FiberBlock& block, const void* peaks);

// A pass that sets Y to the map of `source` by lists that NormalizeRows describes, and then
// runs the activation, if there is one.
void MapAffinely(FiberBlock& block, FiberOperand source, const void* affine,
                 const TileProgram* activation = nullptr);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_STATISTICS_H_
