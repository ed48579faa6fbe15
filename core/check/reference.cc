#include "core/check/reference.h"

#include <utility>

#include "core/check/values.h"

namespace tenon {
namespace {

absl::StatusOr<CaseOperands> Densified(CaseOperands operands, bool widen,
                                       const AllocatorPtr& allocator) {
  const auto densify = [&](Tensor& tensor) {
    const DType dtype = tensor.view().dtype;
    TENON_ASSIGN_OR_RETURN(
        tensor, DenseCopy(allocator, tensor.view(), widen ? WidenedDType(dtype) : dtype));
    return absl::OkStatus();
  };
  for (Tensor& input : operands.inputs) TENON_RETURN_IF_ERROR(densify(input));
  TENON_RETURN_IF_ERROR(densify(operands.initial_output));
  return operands;
}

absl::StatusOr<TrialResult> RunNaive(const ContextPtr& context, const CheckCase& spec,
                                     CaseOperands operands) {
  if (spec.reference != ReferenceMode::kSame) {
    TENON_ASSIGN_OR_RETURN(
        operands, Densified(operands, spec.reference == ReferenceMode::kF32, context->allocator()));
    TENON_ASSIGN_OR_RETURN(const Problem problem, operands.Resolve(spec.op));
    for (size_t i = 0; i < operands.outputs.size(); ++i) {
      Layout& output = operands.outputs[i];
      output = Layout::Dense(problem.outputs[i].dtype,
                             (output.present() ? output : problem.outputs[i]).shape);
    }
  }
  TENON_ASSIGN_OR_RETURN(const BoundOpPtr bound,
                         Trial::Bind(context, spec, operands, {.backend = Backend::kNaive}));
  TENON_ASSIGN_OR_RETURN(const Problem problem, operands.Resolve(spec.op));
  for (const Algorithm* algorithm : AlgorithmsFor(spec.op.def())) {
    if ((algorithm->attributes & kNaive) == 0) continue;
    if (const std::optional<Candidate> candidate = bound->Fit(*algorithm, problem)) {
      return Trial(spec, bound, *candidate, context->threads(spec.threads)).Run(operands);
    }
  }
  return InternalError("there is no naive algorithm to compare with");
}

}  // namespace

absl::StatusOr<Reference> Reference::Compute(const ContextPtr& context, const CheckCase& spec,
                                             const CaseOperands& operands) {
  TENON_ASSIGN_OR_RETURN(const Problem problem, operands.Resolve(spec.op));
  TENON_ASSIGN_OR_RETURN(const TrialResult result, RunNaive(context, spec, operands));
  if (!result.fault.empty()) return InternalError("in the naive reference, ", result.fault);
  Reference reference;
  reference.traits_ = spec.op.def().traits;
  reference.unspecified_ = UnspecifiedSamples(spec, operands);
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const DType dtype = problem.outputs[i].dtype;
    TENON_ASSIGN_OR_RETURN(reference.outputs_.emplace_back(),
                           DenseCopy(context->allocator(), result.outputs[i].view(), dtype));
    const Limits defaults = DefaultLimits(dtype, reference.traits_);
    reference.limits_.push_back(spec.limits.value_or(defaults));
    TENON_RETURN_IF_ERROR(CheckLimits(reference.limits_.back(), defaults));
  }
  return reference;
}

absl::StatusOr<Comparison> Reference::Judge(Trial& trial, const CaseOperands& operands,
                                            std::vector<Tensor>* outputs) const {
  TENON_ASSIGN_OR_RETURN(TrialResult result, RunOrFault(trial, operands));
  Comparison worst{.limits = limits_[0], .failure = result.fault};
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    Comparison each =
        Compare(outputs_[i].view(), result.outputs[i].view(), traits_, limits_[i], unspecified_);
    if (!each.passed()) each.failure = absl::StrCat("output ", i, ": ", each.failure);
    worst.KeepWorse(std::move(each));
  }
  if (outputs != nullptr) *outputs = std::move(result.outputs);
  return worst;
}

absl::StatusOr<TrialResult> RunOrFault(Trial& trial, const CaseOperands& operands) {
  absl::StatusOr<TrialResult> result = trial.Run(operands);
  if (result.ok() || absl::IsResourceExhausted(result.status())) return result;
  return TrialResult{
      .fault = absl::StrCat("it failed where naive did not: ", result.status().message())};
}

}  // namespace tenon
