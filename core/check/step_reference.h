// What naive gives for one step of a plan: for its node, or for the nodes that a fusion replaced.
#ifndef TENON_CORE_CHECK_STEP_REFERENCE_H_
#define TENON_CORE_CHECK_STEP_REFERENCE_H_

#include <cstdint>
#include <vector>

#include "core/runtime/runner.h"

namespace tenon {

struct StepReference {
  // Before the step runs, since it may write over a destination.
  static absl::StatusOr<StepReference> Compute(const Runner& runner, const PlannedStep& step);

  std::vector<Tensor> outputs;  // In the step's dtypes.
  uint32_t traits = 0;          // Those OpTraits that bear on comparing them.
  bool unspecified =
      false;  // It is random, or a non-finite value reached an operator that needs finite input.
};

}  // namespace tenon

#endif  // TENON_CORE_CHECK_STEP_REFERENCE_H_
