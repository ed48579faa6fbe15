// One thread's state for running a Model. It plans each stretch of steps just before running it,
// and keeps the plan until a layout, or a value that a shape was worked out from, changes.
#ifndef TENON_CORE_RUNTIME_RUNNER_H_
#define TENON_CORE_RUNTIME_RUNNER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/interrupt.h"
#include "core/runtime/model.h"
#include "core/runtime/output_buffers.h"
#include "core/runtime/planned_step.h"
#include "core/select/profiler.h"

namespace tenon {

struct NamedView {
  std::string_view name;
  View view;
  SequencePtr sequence;  // For an input that is one, instead of the view.
};

struct RunnerOptions {
  int threads = 0;  // 0: the context's.
  bool time_steps = false;
  Executor* executor = nullptr;  // Null: the context's pool.
};

struct MemoryPlan {
  size_t arena_bytes = 0;
  size_t output_bytes = 0;
  bool complete = false;  // Otherwise it ends where shapes start to depend on data.
};

// Sees each step that is not skipped, with its real operands. An error stops the run.
class StepObserver {
 public:
  virtual ~StepObserver() = default;
  // The inputs may be overwritten by After.
  virtual absl::Status Before(const PlannedStep& /*step*/) { return absl::OkStatus(); }
  virtual absl::Status After(const PlannedStep& /*step*/) { return absl::OkStatus(); }
  // Last, and also for an interpreted step, which the two above do not see.
  virtual absl::Status Produced(const PlannedStep& /*step*/, const Frame& /*frame*/) {
    return absl::OkStatus();
  }
};

class Runner {
 public:
  static absl::StatusOr<std::unique_ptr<Runner>> Create(ModelPtr model,
                                                        const RunnerOptions& options = {});

  // For a subgraph, whose operands go by position. An output lasts until the next run, and can be
  // an input to it.
  static std::unique_ptr<Runner> ForBody(ModelPtr model, Threads threads);
  absl::Status RunBody(std::span<const Datum> inputs, RunScope& scope);
  Datum BodyOutput(size_t index) const;

  const Model& model() const { return *model_; }
  Threads threads() const { return threads_; }

  // `outputs` are the caller's buffers for any of the outputs.
  absl::Status Run(std::span<const NamedView> inputs, std::span<const NamedView> outputs = {},
                   StepObserver* observer = nullptr);

  // A dense buffer that stands in for the input whenever a run is not given it. It is zeroed when
  // its shape changes.
  absl::StatusOr<View> OwnInput(std::string_view name, const Dims& shape);

  // From now on these outputs are inputs of the next run, which the caller neither gives nor gets.
  // It drops any state that there was.
  absl::Status KeepState(const StateOptions& options);
  // Null unless it keeps state. Only Run changes that, and only if it succeeds.
  CarriedState* state() const { return state_.get(); }

  // Both take zeros of these shapes, else the Runner's own input, else zeros of the declared shape.
  absl::Status Warm(std::span<const InputShape> shapes);
  absl::StatusOr<MemoryPlan> PlanMemory(std::span<const InputShape> shapes);
  // Frees all but its own inputs.
  void Trim();

  // With neither, the interrupt that is in scope stops a run.
  void SetCancelFlag(std::shared_ptr<const std::atomic<bool>> flag) {
    interrupt_.cancelled = std::move(flag);
  }
  void SetDeadline(std::optional<Interrupt::Clock::time_point> when) { interrupt_.deadline = when; }
  const Interrupt& interrupt() const { return interrupt_; }

  // So that the outputs of an earlier run never pass for those of one that failed.
  void ForgetRun();

  // Measures each step's algorithms on its real operands, and saves the winners.
  absl::Status Tune(std::span<const NamedView> inputs, TuneCallback progress);

  // Of the latest run, unless it went to the caller. Dense; the view lasts until the next run.
  absl::StatusOr<View> Output(std::string_view name) const;
  absl::StatusOr<Tensor> TakeOutput(std::string_view name);
  // Also for an output that is no tensor.
  absl::StatusOr<Datum> OutputDatum(std::string_view name) const;

  // The inputs of the latest run, in the model's order, with its own and the defaults filled in.
  std::span<const View> bound_inputs() const { return inputs_; }

  // The steps of the latest run, outside its subgraphs. The log has those inside too.
  size_t step_count() const { return log().outermost().size(); }
  StepReport Report(size_t index) const { return log().entries()[log().outermost()[index]].report; }
  const StepLog& log() const { return scope_.log; }
  size_t arena_bytes() const { return frame_.arena_bytes(); }

 private:
  enum class Holder : uint8_t { kNobody, kRunner, kCaller, kState };
  struct OwnedInput {
    Buffer buffer;
    View view;
  };
  struct StandIns {
    std::vector<Buffer> memory;
    std::vector<NamedView> inputs;
  };

  Runner(ModelPtr model, Threads threads, StepLog log);

  std::vector<PlannedStep> NewSteps() const;
  absl::Status CarryPairs(std::span<const StatePair> pairs, int64_t capacity);
  absl::StatusOr<StandIns> MakeStandIns(std::span<const InputShape> shapes) const;
  absl::Status Supervise(absl::FunctionRef<absl::Status()> work);
  void PlaceOperands();
  absl::Status Bind(std::span<const NamedView> inputs, std::span<const NamedView> outputs);
  absl::Status RunUncommitted(std::span<const NamedView> inputs, std::span<const NamedView> outputs,
                              StepObserver* observer);
  // Undoes what a run did to the state, unless that was committed.
  auto StateGuard() {
    return absl::Cleanup([this] {
      if (state_ != nullptr) state_->Rollback();
    });
  }
  bool CarriesInput(size_t index) const { return state_ != nullptr && state_->CarriesInput(index); }
  bool CarriesOutput(size_t index) const {
    return state_ != nullptr && state_->CarriesOutput(index);
  }
  absl::Status Execute(StepObserver* observer);
  absl::Status Execute(RunScope& scope);
  absl::Status TuneBound(TuneCallback progress);
  bool IsPlanned(size_t stretch) const;
  absl::Status Plan(size_t stretch, const CarriedState* carried);
  // Leaves the stretch unplanned, as the arena has yet to grow.
  absl::Status PlanSteps(size_t stretch, const CarriedState* carried);
  // Plans the stale steps again where they lie in the arena. False if one no longer fits.
  absl::StatusOr<bool> Resize(size_t stretch, const CarriedState* carried);
  // Whether it is the fallback of a fused step that runs.
  bool StandsBy(const Step& step) const;
  absl::Status RunStep(size_t index, size_t stretch, RunScope& scope);
  absl::Status LocateOutputs(PlannedStep& step, CarriedState* carried);
  absl::StatusOr<size_t> HeldOutput(std::string_view name) const;

  ModelPtr model_;
  const Program& program_;
  Threads threads_;
  Reservation memory_;  // For its plan, and those of its subgraphs.
  Frame frame_;
  OutputBuffers output_buffers_;
  std::vector<PlannedStep> steps_;
  std::vector<OwnedInput> own_inputs_;
  std::unique_ptr<CarriedState> state_;
  std::span<const Carry> carries_;  // As of the latest plan. A subgraph's Runner has them too.

  // The caller's views in the model's order: of this run, and those that the plan is for.
  std::vector<View> inputs_;
  std::vector<View> outputs_;
  std::vector<View> planned_inputs_;
  std::vector<View> planned_outputs_;
  uint64_t planned_cache_revision_ = 0;
  size_t planned_stretches_ = 0;
  // With state. These stretches have their places in the arena, though some steps may be stale.
  size_t placed_stretches_ = 0;
  std::unique_ptr<StaleSteps> stale_;
  std::vector<ArenaPlanner> arena_after_;  // Each planned stretch.
  bool autotuned_ = false;
  RunScope scope_;  // A subgraph's Runner uses that of the run instead.
  Interrupt interrupt_{"run"};

  std::vector<Holder> holders_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RUNNER_H_
