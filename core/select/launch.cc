#include "core/select/launch.h"

#include <algorithm>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/kernels/function_kernel.h"
#include "core/select/supervised.h"

namespace tenon {

Launch::Launch(BoundOpPtr op, Candidate candidate, Threads threads)
    : op_(std::move(op)),
      candidate_(candidate),
      resources_{nullptr, op_->context().allocator(), threads} {}

bool Launch::KernelReads(size_t input) const {
  if (!arranged_.inputs[input].present() || input == seed_input_) return false;
  if (algorithm().packer != nullptr && op_->IsConstantWeight(input)) return false;
  return !op_->op().def().input(input).Is(kLayoutOnly);
}

bool Launch::LacksRoom(const View& view) const { return view.spare_bytes < algorithm().overread; }

void Launch::Arrange(const Problem& problem, std::span<const View> outputs) {
  arranged_.CopyFrom(problem);
  for (size_t i = 0; i < arranged_.inputs.size(); ++i) {
    View& input = arranged_.inputs[i];
    if (KernelReads(i) && LacksRoom(input)) input = {input.Compacted(), nullptr, kSpareBytes};
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const View& output = outputs[i];
    if (!output.present()) continue;
    arranged_.outputs[i] = LacksRoom(output) ? output.Compacted() : output.layout();
  }
  if (candidate_.widened) Widen(arranged_);
  if (algorithm().arrange != nullptr && !nothing_to_do_) algorithm().arrange(arranged_);

  caller_outputs_.resize(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    caller_outputs_[i] = outputs[i].present() ? outputs[i].layout() : arranged_.outputs[i];
    caller_outputs_[i].dtype = problem.outputs[i].dtype;
  }
}

absl::Status Launch::AddStage(std::vector<Stage>& stages, size_t operand, const Layout& staged,
                              const Layout& from, const Layout& to) {
  if (!staged.IsCompact()) {
    return InternalError(algorithm().name, " asked for ", staged, ", which is not compact");
  }
  Stage& stage = stages.emplace_back();
  stage.operand = operand;
  stage.offset = RoundUp(workspace_bytes_, kAlignment);
  workspace_bytes_ = stage.offset + staged.bytes();
  staged_bytes_ += staged.bytes();
  return stage.copy.Prepare(from, to, {nullptr, resources_.allocator, resources_.threads});
}

absl::Status Launch::PlanStages(const Problem& problem, std::span<const View> outputs) {
  kernel_inputs_ = arranged_.inputs;
  for (size_t i = 0; i < kernel_inputs_.size(); ++i) {
    const View& given = problem.inputs[i];
    View& wanted = kernel_inputs_[i];
    if (!KernelReads(i) || (wanted.layout() == given.layout() && !LacksRoom(given))) continue;
    wanted.spare_bytes = kSpareBytes;
    TENON_RETURN_IF_ERROR(AddStage(input_stages_, i, wanted, given, wanted));
  }
  kernel_outputs_.resize(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Layout& wanted = arranged_.outputs[i];
    const bool staged = wanted != output(i) || (outputs[i].present() && LacksRoom(outputs[i]));
    const bool borrowed = outputs[i].present() && !staged;
    kernel_outputs_[i] = {wanted, nullptr, borrowed ? outputs[i].spare_bytes : kSpareBytes};
    if (!staged) continue;
    if (op_->op().def().Is(kDataDependentShape)) {
      return InternalError(algorithm().name, " must write its outputs in place");
    }
    TENON_RETURN_IF_ERROR(AddStage(output_stages_, i, wanted, wanted, output(i)));
  }
  if (!problem.updates_output) return absl::OkStatus();
  return seed_.Prepare(seed_input_ ? problem.inputs[*seed_input_].layout() : output(0),
                       arranged_.outputs[0], {nullptr, resources_.allocator, resources_.threads});
}

absl::Status Launch::Prepare(const Problem& problem, std::span<const View> outputs) {
  return Supervised(resources_.allocator, [&] { return PrepareKernelAndStages(problem, outputs); });
}

absl::Status Launch::PrepareKernelAndStages(const Problem& problem, std::span<const View> outputs) {
  const OpDef& def = op_->op().def();
  input_stages_.clear();
  output_stages_.clear();
  workspace_bytes_ = staged_bytes_ = 0;
  seeded_ = false;
  seed_input_ = problem.updates_output ? DestinationInput(def) : std::nullopt;
  if (seed_input_ && !problem.inputs[*seed_input_].present()) seed_input_.reset();
  sets_shapes_ = def.Is(kDataDependentShape);
  nothing_to_do_ = !sets_shapes_ && std::ranges::all_of(problem.outputs, &Layout::empty);

  Arrange(problem, outputs);
  if (nothing_to_do_) return absl::OkStatus();

  TENON_ASSIGN_OR_RETURN(PackedWeightsPtr packed, op_->Pack(candidate_, problem));
  if (kernel_ == nullptr || packed != packed_) {
    kernel_.reset();
    packed_ = std::move(packed);
    resources_.packed = packed_.get();
    kernel_ = MakeKernel(algorithm(), resources_);
  }
  TENON_ASSIGN_OR_RETURN(workspace_bytes_, kernel_->Prepare(arranged_));
  return PlanStages(problem, outputs);
}

absl::Status Launch::Seed(std::span<const View> inputs, const View& output) {
  const void* source = seed_input_ ? inputs[*seed_input_].data : output.data;
  seeded_ = source != kernel_outputs_[0].data;
  return seeded_ ? seed_.Run(source, kernel_outputs_[0].data) : absl::OkStatus();
}

absl::Status Launch::Run(std::span<const View> inputs, std::span<View> outputs,
                         std::byte* workspace, uint64_t draw) {
  if (nothing_to_do_) return absl::OkStatus();
  return WithAllocator(resources_.allocator,
                       [&] { return RunKernelAndStages(inputs, outputs, workspace, draw); });
}

// A kernel that was stopped half way may be in any state, so the next run makes another.
absl::Status Launch::RunKernel(std::byte* workspace, uint64_t draw) {
  std::unique_ptr<Kernel> kernel = std::move(kernel_);
  if (kernel == nullptr) {
    kernel = MakeKernel(algorithm(), resources_);
    const absl::Status prepared = kernel->Prepare(arranged_).status();
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    TENON_RETURN_IF_ERROR(prepared);
  }
  absl::Status status = kernel->Run(
      {arranged_, kernel_inputs_, kernel_outputs_, workspace, resources_.threads, draw});
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  kernel_ = std::move(kernel);
  return status;
}

absl::Status Launch::RunKernelAndStages(std::span<const View> inputs, std::span<View> outputs,
                                        std::byte* workspace, uint64_t draw) {
  workspace += -reinterpret_cast<uintptr_t>(workspace) % kAlignment;
  for (size_t i = 0; i < inputs.size(); ++i) kernel_inputs_[i].data = inputs[i].data;
  for (size_t i = 0; i < outputs.size(); ++i) kernel_outputs_[i].data = outputs[i].data;
  for (Stage& stage : input_stages_) {
    kernel_inputs_[stage.operand].data = workspace + stage.offset;
    TENON_RETURN_IF_ERROR(stage.copy.Run(inputs[stage.operand].data, workspace + stage.offset));
  }
  for (const Stage& stage : output_stages_) {
    kernel_outputs_[stage.operand].data = workspace + stage.offset;
  }
  if (arranged_.updates_output) TENON_RETURN_IF_ERROR(Seed(inputs, outputs[0]));
  for (size_t i = 0; sets_shapes_ && i < outputs.size(); ++i) {
    static_cast<Layout&>(kernel_outputs_[i]) = arranged_.outputs[i];
  }

  TENON_RETURN_IF_ERROR(RunKernel(workspace, draw));

  for (size_t i = 0; sets_shapes_ && i < outputs.size(); ++i) {
    static_cast<Layout&>(outputs[i]) = kernel_outputs_[i];
  }
  for (Stage& stage : output_stages_) {
    TENON_RETURN_IF_ERROR(stage.copy.Run(workspace + stage.offset, outputs[stage.operand].data));
  }
  return absl::OkStatus();
}

}  // namespace tenon
