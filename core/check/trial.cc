#include "core/check/trial.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/base/arithmetic.h"
#include "core/check/compare.h"

namespace tenon {

Trial::Trial(const CheckCase& spec, const BoundOpPtr& bound, Candidate candidate, Threads threads)
    : spec_(spec),
      bound_(bound),
      operation_(bound, threads),
      launch_(bound, candidate, threads),
      fence_(spec.fence),
      random_(~spec.seed, threads.count()) {
  fence_.spare_bytes = std::min(
      spec.spare_only_overread ? candidate.algorithm->overread : fence_.spare_bytes, kSpareBytes);
}

absl::StatusOr<BoundOpPtr> Trial::Bind(const ContextPtr& context, const CheckCase& spec,
                                       const CaseOperands& operands, const Policy& policy) {
  BindOptions options{std::vector<Tensor>(spec.inputs.size()), 0, policy, /*keep_weights=*/true};
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    if (!operands.inputs[i].present()) continue;
    if (spec.inputs[i].constant) {
      TENON_ASSIGN_OR_RETURN(options.constants[i],
                             Tensor::CopyOf(context->allocator(), operands.inputs[i].view()));
    } else if (i < spec.op.def().inputs.size()) {
      options.variable |= uint64_t{1} << i;
    }
  }
  return BoundOp::Create(context, spec.op, std::move(options));
}

absl::Status Trial::Prepare(const CaseOperands& operands) {
  const auto same_layout = [](const Tensor& a, const Layout& b) { return a.view().layout() == b; };
  if (!outputs_.empty() && std::ranges::equal(operands.inputs, inputs_, same_layout) &&
      operands.outputs == requested_outputs_) {
    return absl::OkStatus();
  }
  requested_outputs_ = operands.outputs;
  inputs_.clear();
  for (const Tensor& input : operands.inputs) {
    const View constant = bound_->constant(inputs_.size());
    inputs_.push_back(
        constant.present() ? constant : View{input.view(), input.view().data, fence_.spare_bytes});
  }
  outputs_.clear();
  for (const Layout& output : operands.outputs)
    outputs_.push_back({output, nullptr, fence_.spare_bytes});
  TENON_RETURN_IF_ERROR(operation_.Resolve(inputs_, outputs_.size()));

  in_place_input_ = DestinationInput(spec_.op.def());
  if (spec_.in_place && in_place_input_ && operation_.problem().updates_output &&
      !operands.initial_output.present() && !spec_.inputs[*in_place_input_].constant) {
    outputs_[0] = inputs_[*in_place_input_];
  } else {
    in_place_input_.reset();
  }
  if (!std::ranges::all_of(outputs_, &View::present)) {
    // The algorithm's own choice needs no copy, so the fence is right against what it writes.
    TENON_RETURN_IF_ERROR(operation_.SetOutputs(outputs_));
    TENON_RETURN_IF_ERROR(launch_.Prepare(operation_.problem(), outputs_));
    for (size_t i = 0; i < outputs_.size(); ++i)
      static_cast<Layout&>(outputs_[i]) = launch_.output(i);
  }
  for (const Layout& output : outputs_) {
    TENON_RETURN_IF_ERROR(CheckCanAllocate(output));
    if (output.MayOverlapItself()) return InvalidError("an output overlaps itself: ", output);
  }
  TENON_RETURN_IF_ERROR(operation_.SetOutputs(outputs_));
  return launch_.Prepare(operation_.problem(), outputs_);
}

absl::StatusOr<FencedTensor> Trial::Place(const Layout& layout, const Tensor& values) {
  TENON_ASSIGN_OR_RETURN(FencedTensor placed, FencedTensor::Allocate(bound_->context().allocator(),
                                                                     layout, fence_, random_));
  if (values.present()) CopyElements(values.view(), placed.view());
  placed.Seal();
  return placed;
}

// Aligned, so that the room which Launch adds for aligning and over-reading is part of the fence.
absl::StatusOr<FencedTensor> Trial::PlaceWorkspace() {
  const size_t asked = launch_.workspace_bytes();
  const size_t used = asked == 0 ? 0 : asked - kAlignment - kSpareBytes;
  const Fence fence{fence_.guard_page, RoundUp(used, kAlignment) - used + kSpareBytes};
  TENON_ASSIGN_OR_RETURN(
      FencedTensor workspace,
      FencedTensor::Allocate(bound_->context().allocator(),
                             Layout::Dense(DType::kU8, {static_cast<int64_t>(used)}), fence,
                             random_));
  workspace.Seal();
  return workspace;
}

std::string Trial::FindChangedConstant(const CaseOperands& operands) const {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!bound_->constant(i).present()) continue;
    const std::string change = FindDifferentBits(operands.inputs[i].view(), inputs_[i]);
    if (!change.empty()) return absl::StrCat("input ", i, " was changed: ", change);
  }
  return "";
}

absl::StatusOr<TrialResult> Trial::Run(const CaseOperands& operands) {
  TENON_RETURN_IF_ERROR(Prepare(operands));
  std::vector<View> inputs = inputs_;
  std::vector<View> outputs = outputs_;
  std::vector<FencedTensor> fenced_inputs(inputs.size());
  std::vector<FencedTensor> fenced_outputs(outputs.size());
  const Tensor& initial =
      in_place_input_ ? operands.inputs[*in_place_input_] : operands.initial_output;
  for (size_t i = 0; i < outputs.size(); ++i) {
    TENON_ASSIGN_OR_RETURN(fenced_outputs[i], Place(outputs[i], i == 0 ? initial : Tensor()));
    outputs[i] = fenced_outputs[i].view();
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i == in_place_input_) {
      inputs[i] = outputs[0];
    } else if (launch_.algorithm().packer != nullptr && bound_->IsConstantWeight(i)) {
      inputs[i].data = nullptr;  // As when a model has dropped its source.
    } else if (inputs[i].present() && !bound_->constant(i).present()) {
      TENON_ASSIGN_OR_RETURN(fenced_inputs[i], Place(inputs[i], operands.inputs[i]));
      inputs[i] = fenced_inputs[i].view();
    }
  }
  TENON_ASSIGN_OR_RETURN(FencedTensor workspace, PlaceWorkspace());
  ++fence_.start_offset;  // Results must not depend on alignment.

  if (spec_.before_run) spec_.before_run(launch_.algorithm(), inputs, outputs);
  TENON_RETURN_IF_ERROR(launch_.Run(inputs, outputs, workspace.view().as<std::byte>()));

  TrialResult result{.fault = FindChangedConstant(operands)};
  const auto inspect = [&](const std::string& name, FencedTensor& tensor, bool writable) {
    const std::string change = tensor.FindChange(writable);
    if (!change.empty()) result.fault = absl::StrCat(name, " ", change);
  };
  inspect("the workspace", workspace, true);
  for (size_t i = 0; i < inputs.size(); ++i)
    inspect(absl::StrCat("input ", i), fenced_inputs[i], false);
  for (size_t i = 0; i < outputs.size(); ++i)
    inspect(absl::StrCat("output ", i), fenced_outputs[i], true);
  for (size_t i = 0; result.fault.empty() && i < outputs.size(); ++i) {
    TENON_ASSIGN_OR_RETURN(Tensor copy, Tensor::CopyOf(bound_->context().allocator(), outputs[i]));
    result.outputs.push_back(std::move(copy));
  }
  return result;
}

std::string Trial::Describe() const {
  std::vector<std::string> inputs;
  inputs.reserve(inputs_.size());
  for (const Layout& input : inputs_) {
    inputs.push_back(
        absl::StrCat(bound_->constant(inputs.size()).present() ? "constant " : "", input));
  }
  const auto print = [](std::string* out, const Layout& layout) { absl::StrAppend(out, layout); };
  return absl::StrCat(absl::StrJoin(inputs, ", "), " -> ", absl::StrJoin(outputs_, ", ", print));
}

}  // namespace tenon
