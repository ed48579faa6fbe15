// What naive gives for a case, and the judgement of other results by it.
#ifndef TENON_CORE_CHECK_REFERENCE_H_
#define TENON_CORE_CHECK_REFERENCE_H_

#include <vector>

#include "core/check/cancellation.h"
#include "core/check/trial.h"

namespace tenon {

class Reference {
 public:
  // Fails if the operands, their values or the case's limits are not valid. The case must outlive
  // the result.
  static absl::StatusOr<Reference> Compute(const ContextPtr& context, const CheckCase& spec,
                                           const Algorithm& algorithm,
                                           const CaseOperands& operands);

  // Runs the trial and compares. An algorithm that refuses what naive took has failed; only a lack
  // of memory is an error. Leaves its outputs in `outputs`, if it got that far.
  absl::StatusOr<Comparison> Judge(Trial& trial, const CaseOperands& operands,
                                   std::vector<Tensor>* outputs = nullptr) const;

 private:
  ContextPtr context_;
  const CheckCase* spec_ = nullptr;
  Accuracy accuracy_;
  std::vector<Expectation> expected_;
};

// Runs the trial, with an error other than a lack of memory turned into its fault.
absl::StatusOr<TrialResult> RunOrFault(Trial& trial, const CaseOperands& operands);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_REFERENCE_H_
