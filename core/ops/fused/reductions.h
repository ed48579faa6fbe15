// The private operators that join an elementwise program to a reduction or a normalisation.
//
// FusedReduce sums the results of its program, or takes their mean. Its parameters are
// ReduceParams. FusedGroupNormalization runs its program on each normalised element. Its parameters
// are GroupNormParams.
#ifndef TENON_CORE_OPS_FUSED_REDUCTIONS_H_
#define TENON_CORE_OPS_FUSED_REDUCTIONS_H_

#include <cstddef>
#include <span>

#include "core/ops/schema/op_def.h"
#include "core/ops/tensor/elementwise_program.h"

namespace tenon {

inline constexpr size_t kMostReducedInputs = 3;

// Whether it computes in f32 from whole inputs, which are among the first so many.
bool MapsFloats(const ElementwiseProgram& program, size_t inputs);

// What FusedReduce's inputs broadcast to.
Dims MappedShape(std::span<const View> inputs);

std::span<const OpDef> FusedReductionOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_REDUCTIONS_H_
