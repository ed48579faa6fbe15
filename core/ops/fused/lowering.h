// Each elementwise operator as a program over its inputs. Fast kernels run that, and fusion joins
// such programs. f16 and bf16 compute in f32.
#ifndef TENON_CORE_OPS_FUSED_LOWERING_H_
#define TENON_CORE_OPS_FUSED_LOWERING_H_

#include <optional>

#include "core/ops/fused/program_builder.h"
#include "core/ops/schema/problem.h"

namespace tenon {

// Whether any of its problems has a program.
bool MayLower(const OpDef& def);

// It depends on attributes and dtypes, and not on shapes. There is none for storage dtypes, blocks
// of codes, or a BatchNormalization that trains.
std::optional<ProgramCode> Lower(const Problem& problem);

// For blocks of codes alone. The caller must lay out their scales and zero points to broadcast.
std::optional<ProgramCode> LowerBlockQuantization(const Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_LOWERING_H_
