// The loop of each primitive, for the best instruction set that is allowed.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_LOOPS_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_LOOPS_H_

#include "core/kernels/simd/elementwise/block.h"

namespace tenon::simd {

// For any instruction that has passed its program's Check, but for those that read or cast.
// `operand` is the dtype of its first operand.
Loop FindLoop(Primitive primitive, DType operand, DType result);

// Null for a pair that goes through CastMidway.
Loop FindCast(DType from, DType to);
// Casting to this first changes no result.
DType CastMidway(DType from, DType to);

// What those choose from, one to a file. Each is null for what it lacks.
Loop FindArithmeticLoop(Primitive primitive, DType dtype);
Loop FindFunctionLoop(Primitive primitive, DType dtype);
Loop FindIntegerLoop(Primitive primitive, DType dtype);
Loop FindDivisionLoop(Primitive primitive, DType dtype);
Loop FindVectorCast(DType from, DType to);
Loop FindScalarCast(DType from, DType to);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_LOOPS_H_
