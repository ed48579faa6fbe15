// What naive gives for a case, and the judgement of other results by it.
#ifndef TENON_CORE_CHECK_REFERENCE_H_
#define TENON_CORE_CHECK_REFERENCE_H_

#include <cstdint>
#include <vector>

#include "core/check/compare.h"
#include "core/check/trial.h"

namespace tenon {

class Reference {
 public:
  // Fails if the operands, their values or the case's limits are not valid.
  static absl::StatusOr<Reference> Compute(const ContextPtr& context, const CheckCase& spec,
                                           const CaseOperands& operands);

  // Runs the trial and compares. An algorithm that refuses what naive took has failed; only a lack
  // of memory is an error. Leaves its outputs in `outputs`, if it got that far.
  absl::StatusOr<Comparison> Judge(Trial& trial, const CaseOperands& operands,
                                   std::vector<Tensor>* outputs = nullptr) const;

  // Whether a NaN or infinity leaves any output open.
  bool has_unspecified() const { return !unspecified_.empty(); }

 private:
  uint32_t traits_ = 0;
  std::vector<Tensor> outputs_;
  std::vector<Limits> limits_;
  std::vector<bool> unspecified_;
};

// Runs the trial, with an error other than a lack of memory turned into its fault.
absl::StatusOr<TrialResult> RunOrFault(Trial& trial, const CaseOperands& operands);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_REFERENCE_H_
