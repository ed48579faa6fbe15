// One algorithm run on fenced copies of the operands, through the same Launch as in real use.
#ifndef TENON_CORE_CHECK_TRIAL_H_
#define TENON_CORE_CHECK_TRIAL_H_

#include <string>
#include <vector>

#include "core/check/operands.h"
#include "core/select/operation.h"

namespace tenon {

struct TrialResult {
  std::vector<Tensor> outputs;  // Dense. None if there is a fault.
  std::string fault;            // The algorithm wrote where it must not.
};

class Trial {
 public:
  // The case must outlive it, and `bound` come from Bind.
  Trial(const CheckCase& spec, const BoundOpPtr& bound, Candidate candidate, Threads threads);

  // With copies of the constant inputs.
  static absl::StatusOr<BoundOpPtr> Bind(const ContextPtr& context, const CheckCase& spec,
                                         const CaseOperands& operands, const Policy& policy);

  // Prepares the kernel only if the layouts are new to it. Addresses and poison are always new.
  absl::StatusOr<TrialResult> Run(const CaseOperands& operands);

  const BoundOpPtr& bound() const { return bound_; }
  Candidate candidate() const { return launch_.candidate(); }
  // The layouts of the latest run, as text.
  std::string Describe() const;

 private:
  absl::Status Prepare(const CaseOperands& operands);
  absl::StatusOr<FencedTensor> Place(const Layout& layout, const Tensor& values);
  absl::StatusOr<FencedTensor> PlaceWorkspace();
  std::string FindChangedConstant(const CaseOperands& operands) const;

  const CheckCase& spec_;
  BoundOpPtr bound_;
  Operation operation_;  // Validates the operands.
  Launch launch_;
  Fence fence_;
  Random random_;

  // As prepared. Only the constants have data.
  std::vector<View> inputs_;
  std::vector<Layout> requested_outputs_;
  std::vector<View> outputs_;
  std::optional<size_t> in_place_input_;
};

}  // namespace tenon

#endif  // TENON_CORE_CHECK_TRIAL_H_
