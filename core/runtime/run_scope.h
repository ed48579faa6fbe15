// What one run shares with the subgraphs that run inside it.
#ifndef TENON_CORE_RUNTIME_RUN_SCOPE_H_
#define TENON_CORE_RUNTIME_RUN_SCOPE_H_

#include <cstdint>

#include "core/runtime/step_log.h"

namespace tenon {

class CarriedState;
class StepObserver;

struct RunScope {
  StepLog log;
  StepObserver* observer = nullptr;
  // How many random steps have run. Each that has a seed takes the next stream of numbers.
  uint64_t draws = 0;
  CarriedState* state = nullptr;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RUN_SCOPE_H_
