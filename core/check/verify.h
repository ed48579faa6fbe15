// Checks a model where it runs: each step of the optimised plan, on its real activations, against
// the naive kernels of the original nodes that it stands for. Each step starts from the plan's own
// values, so errors do not add up, and the step that fails is the one at fault. Then the final
// outputs are judged, as whole_run.h says.
#ifndef TENON_CORE_CHECK_VERIFY_H_
#define TENON_CORE_CHECK_VERIFY_H_

#include <cstddef>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/check/compare.h"
#include "core/check/whole_run.h"
#include "core/runtime/runner.h"

namespace tenon {

// Its StepReport's strings live as long as the Model.
struct VerifiedStep : Comparison {
  size_t index = 0;
  size_t count = 0;  // With the steps that a run may skip.
  StepReport step;
  bool first_non_finite = false;
};

struct VerifyReport {
  size_t step_count = 0;
  size_t failed_count = 0;  // Of the steps.
  std::optional<VerifiedStep> first_failed;
  // The first to make a NaN or an infinity from finite activations. Whether that matters shows in
  // the outputs.
  std::optional<VerifiedStep> first_non_finite;
  WholeRunReport whole_run;
};

// False cancels.
using VerifyCallback = absl::FunctionRef<bool(const VerifiedStep& step)>;

// A run like any other, whose outputs can be read afterwards. The model must keep its weights.
absl::StatusOr<VerifyReport> Verify(Runner& runner, std::span<const NamedView> inputs,
                                    VerifyCallback progress);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_VERIFY_H_
