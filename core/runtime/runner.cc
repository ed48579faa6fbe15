#include "core/runtime/runner.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/select/supervised.h"
#include "core/tensor/packing.h"

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;
using Mode = PlannedStep::Mode;

struct PlanSize {
  size_t steps = 0;
  size_t bytes = 0;
};

void AddPlanOf(const Program& program, PlanSize& size) {
  constexpr size_t kViewsPerPort = 3;
  const size_t ports = program.graph.inputs.size() + program.graph.outputs.size();
  size.steps += program.steps.size();
  size.bytes += sizeof(Runner) + ports * kViewsPerPort * sizeof(View) +
                program.values.size() * (sizeof(Slot) + sizeof(SequencePtr));
  for (const Step& step : program.steps) {
    size.bytes += PlannedStep::Footprint(step) + sizeof(StepLog::Entry);
    for (const ModelPtr& body : step.bodies) AddPlanOf(body->program(), size);
  }
}

}  // namespace

Runner::Runner(ModelPtr model, Threads threads, StepLog log)
    : model_(std::move(model)),
      program_(model_->program()),
      threads_(threads),
      frame_(program_, model_->context()->allocator()),
      output_buffers_(model_->outputs().size()),
      steps_(NewSteps()),
      own_inputs_(model_->inputs().size()),
      arena_after_(program_.stretches.size()),
      scope_{std::move(log)},
      holders_(model_->outputs().size()) {}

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
  const Threads threads = options.executor != nullptr ? Threads(options.executor, options.threads)
                                                      : model->context()->threads(options.threads);
  PlanSize size;
  AddPlanOf(model->program(), size);
  Reservation memory;
  TENON_RETURN_IF_ERROR(Within("the plan", memory.Add(model->context()->allocator(), size.bytes)));
  std::unique_ptr<Runner> runner(
      new Runner(std::move(model), threads, StepLog(options.time_steps, size.steps)));
  runner->memory_ = std::move(memory);
  if (const std::vector<StatePair> pairs = VariablePairs(runner->model()); !pairs.empty())
    TENON_RETURN_IF_ERROR(runner->CarryPairs(pairs, 0));
  return runner;
}

std::unique_ptr<Runner> Runner::ForBody(ModelPtr model, Threads threads) {
  return std::unique_ptr<Runner>(new Runner(std::move(model), threads, StepLog(false, 0)));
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
  scope_.log.Clear();
}

absl::Status Runner::Run(std::span<const NamedView> inputs, std::span<const NamedView> outputs,
                         StepObserver* observer) {
  const auto guard = StateGuard();
  TENON_RETURN_IF_ERROR(RunUncommitted(inputs, outputs, observer));
  if (state_ != nullptr) state_->Commit(frame_);
  return absl::OkStatus();
}

absl::Status Runner::RunUncommitted(std::span<const NamedView> inputs,
                                    std::span<const NamedView> outputs, StepObserver* observer) {
  TENON_RETURN_IF_ERROR(Bind(inputs, outputs));
  if (model_->policy().autotune && !model_->policy().reproducible && !autotuned_) {
    const absl::Status status = TuneBound([](const TuneProgress&) { return true; });
    model_->context()->tuning_cache().SaveIfChanged();
    // Tuning ends with a run of the winners, so only an observer needs another.
    if (!status.ok() || observer == nullptr) return status;
  }
  return Execute(observer);
}

absl::Status Runner::Supervise(absl::FunctionRef<absl::Status()> work) {
  const ScopedInterrupt scope(interrupt_.CanFire() ? &interrupt_ : Interrupt::Current());
  absl::Status status = Supervised(frame_.allocator(), work);
  // Also for a run that did all its steps, but ended late.
  if (!status.ok()) std::ranges::fill(holders_, Holder::kNobody);
  return status;
}

absl::Status Runner::Execute(StepObserver* observer) {
  scope_.observer = observer;
  if (model_->policy().reproducible) scope_.draws = 0;
  return Supervise([&] { return Execute(scope_); });
}

absl::Status Runner::Execute(RunScope& scope) {
  ForgetRun();
  for (const Port& port : model_->outputs()) frame_.sequence(port.value) = nullptr;
  const uint64_t revision =
      model_->policy().reproducible ? 0 : model_->context()->tuning_cache().revision();
  if (std::exchange(planned_cache_revision_, revision) != revision)
    planned_stretches_ = placed_stretches_ = 0;

  for (size_t stretch = 0; stretch < program_.stretches.size(); ++stretch) {
    if (!IsPlanned(stretch)) TENON_RETURN_IF_ERROR(Plan(stretch, scope.state));
    const auto [begin, end] = program_.stretches[stretch];
    for (size_t index = begin; index < end; ++index) {
      if (steps_[index].mode() == Mode::kSkipped) continue;
      // A loop's body has a step for each of its outputs, so each trip looks too.
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      const absl::Status status = RunStep(index, stretch, scope);
      if (!status.ok()) return Within(program_.steps[index].node->Describe(), status);
    }
  }
  for (size_t i = 0; i < holders_.size(); ++i) {
    if (outputs_[i].present() && !frame_.slot(model_->outputs()[i].value).layout.present()) {
      return InvalidError("output '", model_->outputs()[i].name,
                          "' is no tensor, so it cannot go to a buffer");
    }
    holders_[i] = CarriesOutput(i)        ? Holder::kState
                  : outputs_[i].present() ? Holder::kCaller
                                          : Holder::kRunner;
  }
  return absl::OkStatus();
}

absl::Status Runner::LocateOutputs(PlannedStep& step, CarriedState* carried) {
  for (const ValueId value : step.step().node->outputs) {
    if (!carries_.empty() && carries_[value].route != Carry::kNone) {
      if (carries_[value].passes) continue;
      step.Locate(frame_);
      TENON_ASSIGN_OR_RETURN(const std::byte* data,
                             carried->AddressFor(carries_[value], frame_.slot(value).layout,
                                                 step.operation().problem(), step.inputs()));
      frame_.MoveRegion(frame_.OwnRegion(value), data);
      continue;
    }
    const int output = program_.values[value].output;
    if (output == ValuePlan::kNotOutput) continue;
    void* data = outputs_[output].data;
    if (!outputs_[output].present()) {
      const Layout& layout = frame_.slot(value).layout;
      TENON_ASSIGN_OR_RETURN(data,
                             output_buffers_.Reserve(output, layout.bytes(), frame_.allocator()));
      ClearLastByte({layout, data});
    }
    frame_.MoveRegion(frame_.OutputRegion(output), data);
  }
  return absl::OkStatus();
}

absl::Status Runner::RunStep(size_t index, size_t stretch, RunScope& scope) {
  StepObserver* observer = scope.observer;
  PlannedStep& step = steps_[index];
  const bool interprets = step.mode() == Mode::kInterpreted;
  const bool works = interprets || step.mode() == Mode::kLaunch;
  const bool timed = works && scope.log.timed();
  const size_t entry = scope.log.Begin(step.log_entry(), step.Report());
  const Clock::time_point start = timed ? Clock::now() : Clock::time_point();

  bool reshaped = false;
  if (interprets) {
    TENON_RETURN_IF_ERROR(step.Interpret(frame_, scope, reshaped));
  } else if (works || observer != nullptr) {
    if (step.leaves_arena()) TENON_RETURN_IF_ERROR(LocateOutputs(step, scope.state));
    step.Locate(frame_);
    if (observer != nullptr) TENON_RETURN_IF_ERROR(observer->Before(step));
    if (works) TENON_RETURN_IF_ERROR(step.Run(frame_, scope, reshaped));
  }
  if (reshaped) {
    planned_stretches_ = stretch + 1;
    for (size_t i = 0; stale_ != nullptr && i < step.outputs().size(); ++i)
      stale_->MarkReadersOf(step.step().node->outputs[i]);
  }
  scope.log.End(entry, step.copied_bytes(),
                timed ? std::chrono::nanoseconds(Clock::now() - start).count() : 0);

  if (observer == nullptr) return absl::OkStatus();
  if (!interprets) TENON_RETURN_IF_ERROR(observer->After(step));
  return observer->Produced(step, frame_);
}

}  // namespace tenon
