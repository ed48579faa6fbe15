#include "core/check/verify.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/base/float_mode.h"
#include "core/base/interrupt.h"
#include "core/check/step_reference.h"
#include "core/check/values.h"

namespace tenon {
namespace {

std::string LayoutsText(std::span<const View> views) {
  return absl::StrJoin(views, ", ",
                       [](std::string* out, const View& view) { out->append(view.ToString()); });
}

// With those that the Runner supplied itself.
std::vector<NamedView> BoundInputs(const Runner& runner, std::span<const NamedView> given) {
  std::vector<NamedView> inputs;
  for (const Port& port : runner.model().inputs()) {
    const auto found = std::ranges::find(given, port.name, &NamedView::name);
    inputs.push_back({port.name, runner.bound_inputs()[inputs.size()],
                      found != given.end() ? found->sequence : nullptr});
  }
  return inputs;
}

class Verifier : public StepObserver {
 public:
  Verifier(const Runner& runner, VerifyCallback progress) : runner_(runner), progress_(progress) {}

  absl::Status Before(const PlannedStep& step) override {
    finite_inputs_ = true;
    inputs_before_.assign(step.inputs().size(), Tensor());
    for (size_t i = 0; i < step.inputs().size(); ++i) {
      if (!IsVariableInput(step.step(), i) || IsVariableInput(step.step(), i, kLayoutOnly))
        continue;
      finite_inputs_ = finite_inputs_ && AllFinite(step.inputs()[i]);
      const bool in_place = IsVariableInput(step.step(), i, kDestination) &&
                            step.inputs()[i].data == step.outputs()[0].data;
      if (in_place) continue;
      TENON_ASSIGN_OR_RETURN(
          inputs_before_[i],
          Tensor::CopyOf(runner_.model().context()->allocator(), step.inputs()[i]));
    }
    TENON_ASSIGN_OR_RETURN(reference_, StepReference::Compute(runner_, step));
    return absl::OkStatus();
  }

  absl::Status After(const PlannedStep& step) override {
    TENON_ASSIGN_OR_RETURN(const Comparison comparison, Judge(step));
    VerifiedStep verified{comparison, report_.step_count,
                          std::max(report_.step_count + 1, runner_.model().program().steps.size()),
                          step.Report()};
    ++report_.step_count;
    if (!verified.passed()) {
      verified.failure = absl::StrCat(step.step().node->Describe(), " by ", verified.step.algorithm,
                                      " on ", LayoutsText(step.inputs()), " -> ",
                                      LayoutsText(step.outputs()), ": ", verified.failure);
      if (report_.failed_count++ == 0) report_.first_failed = verified;
    }
    if (verified.terms_cancel && first_cancelling_ == nullptr) first_cancelling_ = step.step().node;
    const Node* culprit = reference_.first_non_finite();
    if (!report_.first_non_finite && finite_inputs_ &&
        (culprit != nullptr || !std::ranges::all_of(step.outputs(), AllFinite))) {
      verified.first_non_finite = true;
      report_.first_non_finite = verified;
      if (culprit != nullptr) report_.first_non_finite->step.node = culprit->name;
    }
    TENON_RETURN_IF_ERROR(RecordDraws(step, runner_.model().context()->allocator(), draws_));
    return progress_(verified) ? absl::OkStatus() : CancelledError("verifying was cancelled");
  }

  const VerifyReport& report() const { return report_; }
  const Draws& draws() const { return draws_; }

  // A step's lost places are excused only as long as the outputs do not show them.
  void BlameCancellation(VerifiedOutput& output) const {
    if (output.error <= output.limit || !output.culprit.empty() || first_cancelling_ == nullptr) {
      return;
    }
    output.culprit = first_cancelling_->name;
    absl::StrAppend(&output.failure, "; the sums of ", first_cancelling_->Describe(), " cancel");
  }

 private:
  absl::StatusOr<Comparison> Judge(const PlannedStep& step) const {
    absl::StatusOr<Comparison> worst = reference_.Judge(runner_, step);
    if (!worst.ok()) return worst;
    for (size_t i = 0; worst->passed() && i < inputs_before_.size(); ++i) {
      if (!inputs_before_[i].present()) continue;
      const std::string change = FindDifferentBits(inputs_before_[i].view(), step.inputs()[i]);
      if (!change.empty()) worst->failure = absl::StrCat("input ", i, " was changed: ", change);
    }
    return worst;
  }

  const Runner& runner_;
  VerifyCallback progress_;
  VerifyReport report_;
  Draws draws_;
  const Node* first_cancelling_ = nullptr;

  // Of the step that is running.
  StepReference reference_;
  std::vector<Tensor> inputs_before_;
  bool finite_inputs_ = true;
};

}  // namespace

absl::StatusOr<VerifyReport> Verify(Runner& runner, std::span<const NamedView> inputs,
                                    VerifyCallback progress) {
  if (!runner.model().keeps_weights()) {
    return InvalidError("verifying needs the weights, which were dropped; load with keep_weights");
  }
  // A run leaves the old values of the variables intact, and the reference takes those as inputs.
  if (runner.state() != nullptr &&
      runner.state()->routes().routes.size() > runner.model().variable_count())
    return InvalidError("verifying needs a Runner that keeps no state; give the cache as inputs");
  const ScopedFloatMode mode(FloatMode::Standard());
  // The reference runs stop with the Runner.
  const ScopedInterrupt interrupt(&runner.interrupt());
  Verifier verifier(runner, progress);
  TENON_RETURN_IF_ERROR(runner.Run(inputs, {}, &verifier));
  VerifyReport report = verifier.report();
  TENON_ASSIGN_OR_RETURN(report.whole_run,
                         VerifyWholeRun(runner, BoundInputs(runner, inputs), verifier.draws()));
  for (VerifiedOutput& output : report.whole_run.outputs) verifier.BlameCancellation(output);
  return report;
}

}  // namespace tenon
