// What naive gives for one step of a plan: for its node, or for the nodes that a fusion replaced.
#ifndef TENON_CORE_CHECK_STEP_REFERENCE_H_
#define TENON_CORE_CHECK_STEP_REFERENCE_H_

#include <vector>

#include "core/check/cancellation.h"
#include "core/runtime/runner.h"

namespace tenon {

class StepReference {
 public:
  // Before the step runs, since it may write over a destination.
  static absl::StatusOr<StepReference> Compute(const Runner& runner, const PlannedStep& step);

  // After it has run. A random step passes, since the reference drew other numbers.
  absl::StatusOr<Comparison> Judge(const Runner& runner, const PlannedStep& step) const;

  // The first of the original nodes to make a NaN or an infinity. Null if none does.
  const Node* first_non_finite() const { return first_non_finite_; }

 private:
  const Node* first_non_finite_ = nullptr;
  Accuracy accuracy_;
  std::vector<Expectation> expected_;
};

}  // namespace tenon

#endif  // TENON_CORE_CHECK_STEP_REFERENCE_H_
