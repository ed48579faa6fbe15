// Finds the steps that are planned in the same way whenever their inputs have the same layouts, as
// in the layers of a transformer. A Runner then prepares only the first of them.
#ifndef TENON_CORE_RUNTIME_ALIKE_STEPS_H_
#define TENON_CORE_RUNTIME_ALIKE_STEPS_H_

#include "core/runtime/program.h"

namespace tenon {

// Sets Step::previous_alike. The steps must be bound.
void LinkAlikeSteps(Program& program);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_ALIKE_STEPS_H_
