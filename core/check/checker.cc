#include "core/check/checker.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/float_mode.h"

namespace tenon {
namespace {

absl::StatusOr<Candidate> FitOrRefuse(const BoundOp& bound, const Algorithm& algorithm,
                                      const CaseOperands& operands) {
  TENON_ASSIGN_OR_RETURN(const Problem problem, operands.Resolve(bound.op()));
  if (const std::optional<Candidate> candidate = bound.Fit(algorithm, problem)) return *candidate;
  return UnsupportedError("the algorithm ", algorithm.name, " does not apply");
}

// Also refuses outputs that do not suit the operator.
absl::StatusOr<Candidate> Choose(const CheckCase& spec, const BoundOpPtr& bound,
                                 const CaseOperands& operands, Threads threads) {
  std::vector<View> inputs;
  std::vector<View> outputs;
  for (const Tensor& input : operands.inputs) {
    inputs.push_back({input.view(), input.view().data, spec.fence.spare_bytes});
  }
  for (const Layout& output : operands.outputs) {
    TENON_RETURN_IF_ERROR(CheckCanAllocate(output));
    if (output.MayOverlapItself()) return InvalidError("an output overlaps itself: ", output);
    outputs.push_back({output, nullptr, spec.fence.spare_bytes});
  }
  Operation operation(bound, threads);
  TENON_RETURN_IF_ERROR(operation.Resolve(inputs, outputs.size()));
  if (spec.algorithm != nullptr) {
    TENON_RETURN_IF_ERROR(operation.SetOutputs(outputs));
    return FitOrRefuse(*bound, *spec.algorithm, operands);
  }
  TENON_RETURN_IF_ERROR(operation.Select(outputs));
  return operation.launch().candidate();
}

}  // namespace

absl::StatusOr<CheckReport> Checker::Check(const CheckCase& spec) {
  const ScopedFloatMode mode(FloatMode::Standard());
  absl::StatusOr<CheckReport> report = CheckUnnamed(spec);
  if (!report.ok()) return Within(spec.op.name(), report.status());
  return report;
}

absl::StatusOr<CheckReport> Checker::CheckUnnamed(const CheckCase& spec) {
  TENON_RETURN_IF_ERROR(spec.policy.Validate());
  TENON_ASSIGN_OR_RETURN(const CaseOperands operands,
                         CaseOperands::Generate(spec, context_->allocator()));
  // Beside a given algorithm, a policy would only pack weights that go unused.
  const Policy policy =
      spec.algorithm != nullptr ? Policy{.backend = Backend::kNaive} : spec.policy;
  TENON_ASSIGN_OR_RETURN(const BoundOpPtr bound, Trial::Bind(context_, spec, operands, policy));
  const Threads threads = context_->threads(spec.threads);
  TENON_ASSIGN_OR_RETURN(const Candidate candidate, Choose(spec, bound, operands, threads));
  TENON_ASSIGN_OR_RETURN(const Reference reference,
                         Reference::Compute(context_, spec, *candidate.algorithm, operands));

  Trial trial(spec, bound, candidate, threads);
  std::vector<Tensor> outputs;
  TENON_ASSIGN_OR_RETURN(const Comparison comparison, reference.Judge(trial, operands, &outputs));
  CheckReport report{comparison, candidate.algorithm};
  const std::string layouts = trial.Describe();
  const FirstRun first{spec, operands, reference, trial, outputs};
  if (report.passed() && spec.stability != Stability::kUnchecked) {
    TENON_ASSIGN_OR_RETURN(report.failure, FindInstability(first, stability_pool_));
  }
  if (report.passed() && !spec.other_shapes.empty()) {
    TENON_ASSIGN_OR_RETURN(report.failure, CheckOtherShapes(first));
  }
  if (!report.passed()) {
    report.failure = absl::StrCat(spec.op.ToString(), " by ", candidate.algorithm->name, " on ",
                                  layouts, ", seed ", spec.seed, ": ", report.failure);
  }
  return report;
}

absl::StatusOr<std::string> Checker::CheckOtherShapes(const FirstRun& first) const {
  CheckCase spec = first.spec;
  if (spec.other_shapes.size() != spec.inputs.size()) {
    return InvalidError("expected ", spec.inputs.size(), " other shapes, got ",
                        spec.other_shapes.size());
  }
  std::ranges::fill(spec.outputs, Layout());
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    CheckInput& input = spec.inputs[i];
    input.batched = false;
    if (input.constant) {
      input = {input.layout, Generator::CopyOf(first.operands.inputs[i].view()), Specials::kNone,
               true};
    } else if (input.layout.shape != spec.other_shapes[i]) {
      const Layout& old = input.layout;
      input.layout = old.rank() == spec.other_shapes[i].size()
                         ? Layout::InOrder(old.dtype, spec.other_shapes[i], old.StrideOrder())
                         : Layout::Dense(old.dtype, spec.other_shapes[i]);
    }
  }
  TENON_ASSIGN_OR_RETURN(const CaseOperands operands,
                         CaseOperands::Generate(spec, context_->allocator()));
  TENON_RETURN_IF_ERROR(
      FitOrRefuse(*first.trial.bound(), *first.trial.candidate().algorithm, operands).status());
  TENON_ASSIGN_OR_RETURN(
      const Reference reference,
      Reference::Compute(context_, spec, *first.trial.candidate().algorithm, operands));

  TENON_ASSIGN_OR_RETURN(const Comparison other, reference.Judge(first.trial, operands));
  if (!other.passed()) {
    return absl::StrCat("prepared again for ", first.trial.Describe(), ", ", other.failure);
  }
  TENON_ASSIGN_OR_RETURN(const Comparison back, first.reference.Judge(first.trial, first.operands));
  return back.passed() ? "" : absl::StrCat("prepared again after other shapes, ", back.failure);
}

}  // namespace tenon
