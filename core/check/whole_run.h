// Judges a run's final outputs by a second run of the model: on naive kernels, with no pass but the
// one that widens f16 and bf16. That sees what checking each step cannot, such as errors that add
// up, a wrongly folded constant, and a NaN or an overflow that every kernel agrees on.
#ifndef TENON_CORE_CHECK_WHOLE_RUN_H_
#define TENON_CORE_CHECK_WHOLE_RUN_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/check/interventions.h"
#include "core/runtime/runner.h"

namespace tenon {

struct VerifiedOutput {
  bool passed() const { return failure.empty(); }

  std::string name;
  double error = 0;  // As in OutputDistance.
  double limit = 0;
  std::string failure;
  std::string culprit;  // The node that it failed by, if one is known.
};

struct WholeRunReport {
  std::vector<VerifiedOutput> outputs;
  std::optional<std::string> non_finite_input;  // The first.
};

// `runner` has just run on `inputs`, and made those draws.
absl::StatusOr<WholeRunReport> VerifyWholeRun(const Runner& runner,
                                              std::span<const NamedView> inputs,
                                              const Draws& draws);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_WHOLE_RUN_H_
