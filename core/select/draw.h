// Which stream of numbers a random operator takes.
#ifndef TENON_CORE_SELECT_DRAW_H_
#define TENON_CORE_SELECT_DRAW_H_

#include <cstdint>

#include "core/select/bound_op.h"

namespace tenon {

// For KernelArgs::draw. With a seed, or in reproducible mode, it is `count`, which this advances.
// Otherwise it comes from the system each time, as any state of ours would be copied by a fork.
absl::StatusOr<uint64_t> NextDraw(const BoundOp& op, uint64_t& count);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_DRAW_H_
