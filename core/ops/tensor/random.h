// Operators that draw random numbers. Those are a function of `seed` and of KernelArgs::draw alone;
// without a seed, select/draw.h takes the draw from the system.
#ifndef TENON_CORE_OPS_TENSOR_RANDOM_H_
#define TENON_CORE_OPS_TENSOR_RANDOM_H_

#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

inline constexpr AttributeSpec kSeedAttribute = {"seed", AttributeType::kFloat};

std::span<const OpDef> RandomOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_RANDOM_H_
