#include "core/select/single_op.h"

#include <algorithm>
#include <utility>

#include "core/base/counted.h"
#include "core/select/draw.h"

namespace tenon {

SingleOp::SingleOp(BoundOpPtr bound, Threads threads)
    : bound_(std::move(bound)), threads_(threads), operation_(bound_, threads) {}

absl::StatusOr<std::unique_ptr<SingleOp>> SingleOp::Create(const ContextPtr& context, Operator op,
                                                           SingleOpOptions options) {
  const OpDef& def = op.def();
  if (options.threads < 0)
    return InvalidError("threads must not be negative, got ", options.threads);
  BindOptions bind{std::move(options.constants), 0, options.policy.value_or(context->policy()),
                   options.keep_weights};
  TENON_RETURN_IF_ERROR(bind.policy.Validate());
  if (bind.constants.size() > def.inputs.size()) {
    TENON_RETURN_IF_ERROR(Within(def.name, op.CheckCounts(bind.constants.size(), 1)));
  }
  for (size_t i = 0; i < def.inputs.size(); ++i) {
    if (i < bind.constants.size() && bind.constants[i].present()) continue;
    // An optional input may yet come with a run, and what was packed without it would not serve.
    const bool optional = def.input(i).Is(kOptional);
    bind.keep_weights |= optional;
    if (!optional) bind.variable |= uint64_t{1} << i;
  }
  absl::StatusOr<BoundOpPtr> bound = BoundOp::Create(context, std::move(op), std::move(bind));
  TENON_RETURN_IF_ERROR(Within(def.name, bound.status()));
  return std::unique_ptr<SingleOp>(
      new SingleOp(*std::move(bound), context->threads(options.threads)));
}

absl::Status SingleOp::Named(const absl::Status& status) const {
  return Within(bound_->op().name(), status);
}

absl::Status SingleOp::Gather(std::span<const View> inputs) {
  const OpDef& def = bound_->op().def();
  inputs_.assign(inputs.begin(), inputs.end());
  for (size_t i = 0; i < bound_->constant_count(); ++i) {
    if (!bound_->constant(i).present()) continue;
    inputs_.resize(std::max(inputs_.size(), i + 1));
    if (inputs_[i].present()) {
      return InvalidError("input '", def.input(i).name,
                          "' is a constant, and cannot be given again");
    }
    inputs_[i] = bound_->constant(i);
  }
  return absl::OkStatus();
}

bool SingleOp::IsPreparedFor(std::span<const View> outputs) const {
  if (!prepared_ || !std::ranges::equal(inputs_, prepared_inputs_, SamePlacement) ||
      !std::ranges::equal(outputs, prepared_outputs_, SamePlacement)) {
    return false;
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (bound_->op().def().input(i).Is(kShaping) && !shaping_values_[i].Matches(inputs_[i]))
      return false;
  }
  return true;
}

absl::Status SingleOp::Resolve(std::span<const View> outputs) {
  prepared_ = false;
  TENON_RETURN_IF_ERROR(operation_.Resolve(inputs_, outputs.size()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].present()) continue;
    return InvalidError("output '", bound_->op().def().output(i).name, "' is missing");
  }
  return absl::OkStatus();
}

absl::Status SingleOp::Select(std::span<const View> outputs) {
  TENON_RETURN_IF_ERROR(Resolve(outputs));
  TENON_RETURN_IF_ERROR(operation_.Select(outputs));
  prepared_inputs_ = inputs_;
  prepared_outputs_.assign(outputs.begin(), outputs.end());
  shaping_values_.resize(inputs_.size());
  TENON_RETURN_IF_ERROR(WithAllocator(bound_->context().allocator(), [&] {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (bound_->op().def().input(i).Is(kShaping) && inputs_[i].present()) {
        shaping_values_[i].Take(inputs_[i]);
      }
    }
    return absl::OkStatus();
  }));
  prepared_ = true;
  autotuned_ = false;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Layout>> SingleOp::OutputLayouts(std::span<const View> inputs,
                                                            size_t output_count) {
  TENON_RETURN_IF_ERROR(Validate(inputs, output_count));
  return validated_.outputs;
}

absl::Status SingleOp::Validate(std::span<const View> inputs, size_t output_count) {
  TENON_RETURN_IF_ERROR(Named(Gather(inputs)));
  return Named(WithAllocator(bound_->context().allocator(), [&] {
    return validated_.Resolve(bound_->op(), inputs_, output_count);
  }));
}

absl::StatusOr<size_t> SingleOp::Prepare(std::span<const View> inputs,
                                         std::span<const View> outputs) {
  TENON_RETURN_IF_ERROR(Named(Gather(inputs)));
  if (!IsPreparedFor(outputs)) TENON_RETURN_IF_ERROR(Named(Select(outputs)));
  return std::min<ByteCount>(operation_.launch().workspace_bytes(), SIZE_MAX);
}

absl::Status SingleOp::Run(std::span<const View> inputs, std::span<View> outputs,
                           std::span<std::byte> workspace) {
  TENON_RETURN_IF_ERROR(Named(Gather(inputs)));
  return Named(RunGathered(outputs, workspace));
}

absl::Status SingleOp::RunGathered(std::span<View> outputs, std::span<std::byte> workspace) {
  if (!IsPreparedFor(outputs)) TENON_RETURN_IF_ERROR(Select(outputs));
  const OpDef& def = bound_->op().def();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (def.input(i).Is(kLayoutOnly)) inputs_[i].data = nullptr;
  }
  TENON_RETURN_IF_ERROR(CheckOverlaps(
      inputs_, outputs, [&](size_t i) { return std::string(def.input(i).name); },
      [&](size_t i) { return std::string(def.output(i).name); },
      operation_.problem().updates_output ? DestinationInput(def).value_or(SIZE_MAX) : SIZE_MAX));

  const Policy& policy = bound_->policy();
  // With the caller's workspace, a winner that needs more would make the reported size a lie.
  if (policy.autotune && !policy.reproducible && !autotuned_ && workspace.data() == nullptr) {
    TENON_RETURN_IF_ERROR(TuneSelected(outputs).status());
    bound_->context().tuning_cache().SaveIfChanged();
  }

  Launch& launch = operation_.launch();
  if (workspace.data() == nullptr) {
    TENON_RETURN_IF_ERROR(
        workspace_.Reserve(bound_->context().allocator(), launch.workspace_bytes()));
    workspace = {workspace_.data(), workspace_.size()};
  }
  if (workspace.size() < launch.workspace_bytes()) {
    return InvalidError("the workspace needs ", launch.workspace_bytes(), " bytes, got ",
                        workspace.size());
  }
  if (policy.reproducible) draws_ = 0;
  TENON_ASSIGN_OR_RETURN(const uint64_t draw, NextDraw(*bound_, draws_));
  return launch.Run(inputs_, outputs, workspace.data(), draw);
}

absl::StatusOr<std::vector<Tensor>> SingleOp::Evaluate(std::span<const View> inputs,
                                                       size_t output_count) {
  TENON_ASSIGN_OR_RETURN(const std::vector<Layout> layouts, OutputLayouts(inputs, output_count));
  std::vector<Tensor> outputs;
  std::vector<View> views;
  for (const Layout& layout : layouts) {
    TENON_ASSIGN_OR_RETURN(
        Tensor output,
        Tensor::Allocate(bound_->context().allocator(), Layout::Dense(layout.dtype, layout.shape)));
    views.push_back(output.view());
    outputs.push_back(std::move(output));
  }
  TENON_RETURN_IF_ERROR(Prepare(inputs, views).status());
  TENON_RETURN_IF_ERROR(Named(CheckHasDestination(operation_.problem())));
  TENON_RETURN_IF_ERROR(Run(inputs, views));
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = outputs[i].Alias(views[i]);
  return outputs;
}

absl::StatusOr<StepReport> SingleOp::Report() const {
  if (!prepared_) return Named(InvalidError("it has not been prepared or run"));
  return StepReport::Of("", bound_->op().name(), operation_.launch());
}

absl::StatusOr<std::vector<StepReport>> SingleOp::ListAlgorithms(std::span<const View> inputs,
                                                                 std::span<const View> outputs) {
  if (bound_->dropped_weights()) {
    return Named(InvalidError("listing needs the weights, which were dropped; set keep_weights"));
  }
  TENON_RETURN_IF_ERROR(Named(Gather(inputs)));
  Operation listing(bound_, threads_);
  TENON_RETURN_IF_ERROR(Named(listing.Resolve(inputs_, outputs.size())));
  TENON_RETURN_IF_ERROR(Named(listing.SetOutputs(outputs)));
  const auto launches = listing.Applicable();
  TENON_RETURN_IF_ERROR(Named(launches.status()));
  std::vector<StepReport> reports;
  for (const auto& launch : *launches) {
    reports.push_back(StepReport::Of("", bound_->op().name(), *launch));
  }
  return reports;
}

absl::Status SingleOp::Tune(std::span<const View> inputs, std::span<const View> outputs,
                            TuneCallback progress) {
  TENON_RETURN_IF_ERROR(Prepare(inputs, outputs).status());
  TENON_RETURN_IF_ERROR(CheckCanTune(bound_->context(), bound_->policy()));
  const absl::StatusOr<TuneOutcome> outcome = TuneSelected(outputs);
  TENON_RETURN_IF_ERROR(Named(outcome.status()));
  TENON_RETURN_IF_ERROR(bound_->context().tuning_cache().Save());
  if (progress({0, 1, "", bound_->op().name(), *outcome})) return absl::OkStatus();
  return CancelledError("tuning was cancelled");
}

absl::StatusOr<TuneOutcome> SingleOp::TuneSelected(std::span<const View> outputs) {
  TENON_ASSIGN_OR_RETURN(const TuneOutcome outcome, tenon::Tune(operation_, inputs_));
  TENON_RETURN_IF_ERROR(Select(outputs));
  autotuned_ = true;
  return outcome;
}

absl::StatusOr<std::vector<Tensor>> Evaluate(const ContextPtr& context, const Operator& op,
                                             std::span<const View> inputs, size_t output_count,
                                             const Policy& policy) {
  TENON_ASSIGN_OR_RETURN(const auto single, SingleOp::Create(context, op, {.policy = policy}));
  return single->Evaluate(inputs, output_count);
}

}  // namespace tenon
