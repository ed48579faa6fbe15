#include "core/runtime/runner.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;
using Mode = PlannedStep::Mode;

absl::Status SortByPort(std::span<const Port> ports, std::string_view noun,
                        std::span<const NamedView> given, std::vector<View>& sorted,
                        absl::FunctionRef<void(const Port&, const NamedView&)> visit) {
  sorted.assign(ports.size(), View());
  for (const NamedView& named : given) {
    TENON_ASSIGN_OR_RETURN(const size_t index, FindPort(ports, noun, named.name));
    if (sorted[index].present()) return InvalidError(noun, " '", named.name, "' is given twice");
    sorted[index] = named.view;
    visit(ports[index], named);
  }
  return absl::OkStatus();
}

}  // namespace

Runner::Runner(ModelPtr model, Threads threads, bool time_steps)
    : model_(std::move(model)),
      program_(model_->program()),
      threads_(threads),
      time_steps_(time_steps),
      frame_(program_, model_->context()->allocator()),
      output_buffers_(model_->outputs().size()),
      steps_(NewSteps()),
      own_inputs_(model_->inputs().size()),
      arena_after_(program_.stretches.size()),
      holders_(model_->outputs().size()) {
  ran_.reserve(program_.steps.size());
}

std::vector<PlannedStep> Runner::NewSteps() const {
  std::vector<PlannedStep> steps;
  steps.reserve(program_.steps.size());
  for (const Step& step : program_.steps) steps.emplace_back(step, steps.size(), threads_);
  return steps;
}

absl::StatusOr<std::unique_ptr<Runner>> Runner::Create(ModelPtr model,
                                                       const RunnerOptions& options) {
  if (options.threads < 0)
    return InvalidError("threads must not be negative, got ", options.threads);
  const Threads threads = model->context()->threads(options.threads);
  return std::unique_ptr<Runner>(new Runner(std::move(model), threads, options.time_steps));
}

std::unique_ptr<Runner> Runner::ForBody(ModelPtr model, Threads threads) {
  return std::unique_ptr<Runner>(new Runner(std::move(model), threads, false));
}

absl::Status Runner::RunBody(std::span<const Datum> inputs, RunScope& scope) {
  inputs_.resize(inputs.size());
  outputs_.resize(holders_.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs_[i] = inputs[i].view;
    frame_.sequence(model_->inputs()[i].value) = inputs[i].sequence;
  }
  PlaceOperands();
  TENON_RETURN_IF_ERROR(Execute(scope));
  for (size_t i = 0; i < holders_.size(); ++i)
    TENON_RETURN_IF_ERROR(RequireWholeBytes(BodyOutput(i)));
  return absl::OkStatus();
}

Datum Runner::BodyOutput(size_t index) const {
  return frame_.DatumOf(model_->outputs()[index].value);
}

void Runner::ForgetRun() {
  std::ranges::fill(holders_, Holder::kNobody);
  ran_.clear();
}

absl::Status Runner::Bind(std::span<const NamedView> inputs, std::span<const NamedView> outputs) {
  ForgetRun();
  const std::span<const Port> ports = model_->inputs();
  for (const Port& port : ports) frame_.sequence(port.value) = nullptr;
  TENON_RETURN_IF_ERROR(
      SortByPort(ports, "input", inputs, inputs_, [&](const Port& port, const NamedView& named) {
        frame_.sequence(port.value) = named.sequence;
      }));
  TENON_RETURN_IF_ERROR(SortByPort(model_->outputs(), "output", outputs, outputs_,
                                   [](const Port&, const NamedView&) {}));
  for (size_t i = 0; i < ports.size(); ++i) {
    const Sequence* sequence = frame_.sequence(ports[i].value).get();
    const bool given =
        inputs_[i].present() || std::ranges::count(inputs, ports[i].name, &NamedView::name) != 0;
    if (!given) inputs_[i] = own_inputs_[i].view;
    TENON_RETURN_IF_ERROR(CheckAgainstPort(ports[i], inputs_[i], sequence));
  }
  for (const NamedView& output : outputs) {
    if (!output.view.present())
      return InvalidError("the buffer for output '", output.name, "' has no dtype");
  }
  TENON_RETURN_IF_ERROR(CheckOverlaps(
      inputs_, outputs_, [&](size_t i) { return ports[i].name; },
      [&](size_t i) { return model_->outputs()[i].name; }));

  PlaceOperands();
  return absl::OkStatus();
}

void Runner::PlaceOperands() {
  const std::span<const Port> ports = model_->inputs();
  if (!std::ranges::equal(inputs_, planned_inputs_, SamePlacement) ||
      !std::ranges::equal(outputs_, planned_outputs_, SamePlacement)) {
    planned_stretches_ = 0;
    autotuned_ = false;
    planned_inputs_ = inputs_;
    planned_outputs_ = outputs_;
    for (size_t i = 0; i < ports.size(); ++i) {
      frame_.slot(ports[i].value) = {inputs_[i], inputs_[i].spare_bytes, Frame::InputRegion(i)};
    }
  }
  for (size_t i = 0; i < ports.size(); ++i)
    frame_.MoveRegion(Frame::InputRegion(i), inputs_[i].data);

  output_buffers_.SetAsideIfLent(inputs_);
  output_buffers_.SetAsideIfLent(outputs_);
}

absl::Status Runner::Run(std::span<const NamedView> inputs, std::span<const NamedView> outputs,
                         StepObserver* observer) {
  TENON_RETURN_IF_ERROR(Bind(inputs, outputs));
  if (model_->policy().autotune && !model_->policy().reproducible && !autotuned_) {
    const absl::Status status = TuneBound([](const TuneProgress&) { return true; });
    model_->context()->tuning_cache().SaveIfChanged();
    // Its last pass was a run with the winners.
    if (!status.ok() || observer == nullptr) return status;
  }
  return Execute(observer);
}

absl::Status Runner::Execute(StepObserver* observer) {
  scope_.observer = observer;
  if (model_->policy().reproducible) scope_.draws = 0;
  return Execute(scope_);
}

absl::Status Runner::Execute(RunScope& scope) {
  ForgetRun();
  const uint64_t revision =
      model_->policy().reproducible ? 0 : model_->context()->tuning_cache().revision();
  if (std::exchange(planned_cache_revision_, revision) != revision) planned_stretches_ = 0;

  for (size_t stretch = 0; stretch < program_.stretches.size(); ++stretch) {
    if (!IsPlanned(stretch)) TENON_RETURN_IF_ERROR(Plan(stretch));
    const auto [begin, end] = program_.stretches[stretch];
    for (size_t index = begin; index < end; ++index) {
      if (steps_[index].mode() == Mode::kSkipped) continue;
      TENON_RETURN_IF_ERROR(scope.CheckGoesOn());
      const absl::Status status = RunStep(index, stretch, scope);
      if (!status.ok()) return Within(program_.steps[index].node->Describe(), status);
    }
  }
  for (size_t i = 0; i < holders_.size(); ++i) {
    if (outputs_[i].present() && !frame_.slot(model_->outputs()[i].value).layout.present()) {
      return InvalidError("output '", model_->outputs()[i].name,
                          "' is no tensor, so it cannot go to a buffer");
    }
    holders_[i] = outputs_[i].present() ? Holder::kCaller : Holder::kRunner;
  }
  return absl::OkStatus();
}

bool Runner::IsPlanned(size_t stretch) const {
  if (stretch >= planned_stretches_) return false;
  const auto [begin, end] = program_.stretches[stretch];
  return std::all_of(&steps_[begin], &steps_[end - 1] + 1, [&](const PlannedStep& step) {
    return step.mode() == Mode::kSkipped || step.ShapingValuesMatch(frame_);
  });
}

absl::Status Runner::Plan(size_t stretch) {
  TENON_RETURN_IF_ERROR(PlanSteps(stretch));
  const size_t live_bytes = stretch == 0 ? 0 : arena_after_[stretch - 1].high_water();
  TENON_RETURN_IF_ERROR(frame_.GrowArena(arena_after_[stretch].high_water(), live_bytes));
  planned_stretches_ = stretch + 1;
  return absl::OkStatus();
}

absl::Status Runner::PlanSteps(size_t stretch) {
  planned_stretches_ = stretch;
  ArenaPlanner& arena = arena_after_[stretch];
  arena = stretch == 0 ? ArenaPlanner() : arena_after_[stretch - 1];

  const PlanningState state{program_, frame_, arena, outputs_};
  const auto [begin, end] = program_.stretches[stretch];
  for (size_t index = begin; index < end; ++index) {
    const Step& step = program_.steps[index];
    if (step.fallback_for && steps_[*step.fallback_for].mode() != Mode::kSkipped) {
      steps_[index].Skip();
      continue;
    }
    arena.BeginStep(index);
    const absl::Status status = steps_[index].Plan(state);
    if (!status.ok()) return Within(step.node->Describe(), status);
  }

  return absl::OkStatus();
}

absl::Status Runner::RunStep(size_t index, size_t stretch, RunScope& scope) {
  StepObserver* observer = scope.observer;
  PlannedStep& step = steps_[index];

  bool reshaped = false;
  const Clock::time_point start = time_steps_ ? Clock::now() : Clock::time_point();
  ran_.push_back({index, start, 0});
  const auto finish = [&] {
    if (reshaped) planned_stretches_ = stretch + 1;
    if (time_steps_)
      ran_.back().nanoseconds = std::chrono::nanoseconds(Clock::now() - start).count();
  };
  if (step.mode() == Mode::kInterpreted) {
    TENON_RETURN_IF_ERROR(step.Interpret(frame_, scope, reshaped));
    finish();
    return observer != nullptr ? observer->Produced(step, frame_) : absl::OkStatus();
  }
  const bool launches = step.mode() == Mode::kLaunch;
  if (!launches && observer == nullptr) return absl::OkStatus();

  for (const ValueId value : step.step().node->outputs) {
    const int output = program_.values[value].output;
    if (output == ValuePlan::kNotOutput) continue;
    void* data = outputs_[output].data;
    if (!outputs_[output].present()) {
      TENON_ASSIGN_OR_RETURN(
          data,
          output_buffers_.Reserve(output, frame_.slot(value).layout.bytes(), frame_.allocator()));
    }
    frame_.MoveRegion(frame_.OutputRegion(output), data);
  }
  step.Locate(frame_);

  if (observer != nullptr) TENON_RETURN_IF_ERROR(observer->Before(step));
  if (launches) {
    TENON_RETURN_IF_ERROR(step.Run(frame_, scope, reshaped));
    finish();
  }
  if (observer == nullptr) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(observer->After(step));
  return observer->Produced(step, frame_);
}

absl::StatusOr<size_t> Runner::HeldOutput(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const size_t index, FindPort(model_->outputs(), "output", name));
  if (holders_[index] == Holder::kRunner) return index;
  return InvalidError("output '", name, "' is not here: ",
                      holders_[index] == Holder::kCaller
                          ? "it was taken, or written to the caller's buffer"
                          : "there has been no run, or the latest one failed");
}

absl::StatusOr<Datum> Runner::OutputDatum(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const size_t index, HeldOutput(name));
  return BodyOutput(index);
}

absl::StatusOr<View> Runner::Output(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const Datum output, OutputDatum(name));
  if (output.view.present()) return output.view;
  return InvalidError("output '", name, "' is ", output.KindName(),
                      ", not a tensor; take it as a value");
}

absl::StatusOr<Tensor> Runner::TakeOutput(std::string_view name) {
  TENON_ASSIGN_OR_RETURN(const size_t index, HeldOutput(name));
  TENON_ASSIGN_OR_RETURN(const View view, Output(name));
  holders_[index] = Holder::kCaller;
  return Tensor(output_buffers_.Take(index), view);
}

uint64_t Runner::StartNanoseconds(size_t index) const {
  return std::chrono::nanoseconds(ran_[index].start - ran_[0].start).count();
}

StepReport Runner::Report(size_t index) const {
  StepReport report = steps_[ran_[index].step].Report();
  report.nanoseconds = ran_[index].nanoseconds;
  return report;
}

}  // namespace tenon
