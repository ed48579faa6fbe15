#include "core/check/operands.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace tenon {
namespace {

absl::StatusOr<Tensor> GenerateInput(const CheckCase& spec, size_t index,
                                     const AllocatorPtr& allocator) {
  const CheckInput& input = spec.inputs[index];
  const Layout& layout = input.layout;
  if (!layout.present()) return Tensor();
  TENON_RETURN_IF_ERROR(CheckCanAllocate(layout));
  TENON_ASSIGN_OR_RETURN(
      Tensor tensor,
      Tensor::Allocate(allocator,
                       input.constant ? Layout::Dense(layout.dtype, layout.shape) : layout));
  Random random(spec.seed, index);
  TENON_RETURN_IF_ERROR(input.generator.Fill(tensor.view(), random));
  if (input.specials != Specials::kNone) {
    const OpDef& def = spec.op.def();
    // Among extremes, whether a sum overflows or cancels depends on its order.
    const bool sums = def.Is(kSumsProducts) || def.name.ends_with("AveragePool");
    MixInSpecialValues(tensor.view(), /*extremes=*/!sums, random);
  }
  return tensor;
}

absl::Status CheckBatchAxes(const CheckCase& spec, const Problem& problem) {
  const int64_t batch = BatchSize(spec);
  const auto check = [&](std::string_view noun, size_t index, const Layout& layout) {
    if (layout.rank() > 0 && layout.shape[0] == batch) return absl::OkStatus();
    return InvalidError(noun, " ", index, ": expected a batch of ", batch, " on axis 0, got ",
                        layout);
  };
  bool batched = false;
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    if (!spec.inputs[i].batched) continue;
    if (kPacked.contains(spec.inputs[i].layout.dtype))
      return InvalidError("input ", i, " is packed, so it cannot be cut into samples");
    if (spec.inputs[i].constant) return InvalidError("input ", i, " is both constant and batched");
    TENON_RETURN_IF_ERROR(check("input", i, spec.inputs[i].layout));
    batched = true;
  }
  for (size_t i = 0; batched && i < problem.outputs.size(); ++i) {
    if (kPacked.contains(problem.outputs[i].dtype))
      return InvalidError("output ", i, " is packed, so it cannot be cut into samples");
    TENON_RETURN_IF_ERROR(check("output", i, problem.outputs[i]));
  }
  return absl::OkStatus();
}

std::vector<View> ViewsOf(const CaseOperands& operands) {
  std::vector<View> views(operands.inputs.size());
  std::ranges::transform(operands.inputs, views.begin(), &Tensor::view);
  return views;
}

}  // namespace

absl::StatusOr<CaseOperands> CaseOperands::Generate(const CheckCase& spec,
                                                    const AllocatorPtr& allocator) {
  TENON_RETURN_IF_ERROR(spec.op.CheckCounts(spec.inputs.size(), spec.outputs.size()));
  CaseOperands operands{.outputs = spec.outputs};
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    absl::StatusOr<Tensor> input = GenerateInput(spec, i, allocator);
    if (!input.ok()) return Within(absl::StrCat("input ", i), input.status());
    operands.inputs.push_back(*std::move(input));
  }
  if (spec.constrain) spec.constrain(ViewsOf(operands));

  TENON_ASSIGN_OR_RETURN(const Problem problem, operands.Resolve(spec.op));
  TENON_RETURN_IF_ERROR(CheckBatchAxes(spec, problem));
  const std::optional<size_t> destination = DestinationInput(spec.op.def());
  if (problem.updates_output && !(destination && problem.inputs[*destination].present())) {
    TENON_ASSIGN_OR_RETURN(operands.initial_output,
                           Tensor::Allocate(allocator, problem.outputs[0]));
    Random random(spec.seed, spec.inputs.size());
    TENON_RETURN_IF_ERROR(Generator().Fill(operands.initial_output.view(), random));
  }
  return operands;
}

absl::StatusOr<Problem> CaseOperands::Resolve(const Operator& op) const {
  Problem problem;
  TENON_RETURN_IF_ERROR(problem.Resolve(op, ViewsOf(*this), outputs.size()));
  return problem;
}

int64_t BatchSize(const CheckCase& spec) {
  for (const CheckInput& input : spec.inputs) {
    if (input.batched && input.layout.rank() > 0) return input.layout.shape[0];
  }
  return 0;
}

}  // namespace tenon
