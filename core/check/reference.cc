#include "core/check/reference.h"

#include <algorithm>
#include <utility>

#include "core/check/values.h"
#include "core/ops/nn/conv.h"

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

absl::StatusOr<std::vector<Tensor>> RunNudged(const ContextPtr& context, CheckCase spec,
                                              CaseOperands operands, Nudge& nudge) {
  for (size_t i = 0; i < operands.inputs.size(); ++i) {
    TENON_ASSIGN_OR_RETURN(Tensor nudged, nudge.Apply(spec.op.def(), i, operands.inputs[i].view(),
                                                      context->allocator()));
    if (nudged.present()) operands.inputs[i] = std::move(nudged);
  }
  spec.reference = ReferenceMode::kF32;
  TENON_ASSIGN_OR_RETURN(TrialResult result, RunNaive(context, spec, std::move(operands)));
  if (!result.fault.empty()) return InternalError("in the naive reference, ", result.fault);
  return std::move(result.outputs);
}

}  // namespace

absl::StatusOr<Reference> Reference::Compute(const ContextPtr& context, const CheckCase& spec,
                                             const Algorithm& algorithm,
                                             const CaseOperands& operands) {
  TENON_ASSIGN_OR_RETURN(const Problem problem, operands.Resolve(spec.op));
  // Given the same rounded factors, naive holds a bf16 product to f32's limits. A gate multiplies
  // before the rounding.
  const bool rounds_alike = LowersPrecision(algorithm.name) &&
                            !(spec.op.name() == "FusedConv" && GateOf(problem.inputs).present());
  CaseOperands given = operands;
  for (Tensor& factor : std::span(given.inputs).first(rounds_alike ? 2 : 0)) {
    const DType dtype = factor.view().dtype;
    TENON_ASSIGN_OR_RETURN(factor, DenseCopy(context->allocator(), factor.view(), DType::kBF16));
    TENON_ASSIGN_OR_RETURN(factor, DenseCopy(context->allocator(), factor.view(), dtype));
  }
  TENON_ASSIGN_OR_RETURN(const TrialResult result, RunNaive(context, spec, given));
  if (!result.fault.empty()) return InternalError("in the naive reference, ", result.fault);
  Reference reference;
  reference.context_ = context;
  reference.spec_ = &spec;
  Accuracy& accuracy = reference.accuracy_ = Accuracy::Of(spec.op, spec.inputs.size());
  accuracy.rounds_operands = LowersPrecision(algorithm.name) && !rounds_alike;
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const DType dtype = problem.outputs[i].dtype;
    Expectation& expected = reference.expected_.emplace_back();
    TENON_ASSIGN_OR_RETURN(expected.reference,
                           DenseCopy(context->allocator(), result.outputs[i].view(), dtype));
    expected.limits = spec.limits.value_or(DefaultLimits(dtype, accuracy));
    TENON_RETURN_IF_ERROR(CheckLimits(expected.limits, dtype, accuracy));
  }
  return reference;
}

absl::StatusOr<Comparison> Reference::Judge(Trial& trial, const CaseOperands& operands,
                                            std::vector<Tensor>* outputs) const {
  TENON_ASSIGN_OR_RETURN(TrialResult result, RunOrFault(trial, operands));
  if (outputs != nullptr) *outputs = result.outputs;
  if (!result.fault.empty())
    return Comparison{.limits = expected_[0].limits, .failure = result.fault};
  std::vector<View> got(result.outputs.size());
  std::ranges::transform(result.outputs, got.begin(), &Tensor::view);
  return CompareOutputs(expected_, got, accuracy_,
                        [&](Nudge& nudge) { return RunNudged(context_, *spec_, operands, nudge); });
}

absl::StatusOr<TrialResult> RunOrFault(Trial& trial, const CaseOperands& operands) {
  absl::StatusOr<TrialResult> result = trial.Run(operands);
  if (result.ok() || absl::IsResourceExhausted(result.status())) return result;
  return TrialResult{
      .fault = absl::StrCat("it failed where naive did not: ", result.status().message())};
}

}  // namespace tenon
