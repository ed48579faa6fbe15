// The Runner's tuning: a run in which each step's algorithms are timed just before it.

#include <utility>

#include "core/runtime/runner.h"

namespace tenon {
namespace {

// A winner with other strides changes its neighbours' problems, which are then tuned in turn.
constexpr int kMostPasses = 4;

class Tuner : public StepObserver {
 public:
  Tuner(const Program& program, TuneCallback progress) : program_(program), progress_(progress) {}

  absl::Status Before(const PlannedStep& step) override {
    if (step.mode() != PlannedStep::Mode::kLaunch) return absl::OkStatus();
    TENON_ASSIGN_OR_RETURN(const TuneOutcome outcome, Tune(step.operation(), step.inputs()));
    if (first_pass_ || outcome.winner_nanoseconds != 0) {
      // Steps of subgraphs count as the one before them.
      if (step.step().program == &program_) index_ = &step.step() - program_.steps.data();
      if (!progress_({index_, program_.steps.size(), step.step().node->name, step.step().label,
                      outcome})) {
        return CancelledError("tuning was cancelled");
      }
    }
    changed_ |= outcome.winner != step.operation().launch().algorithm().name;
    return absl::OkStatus();
  }

  bool NeedsAnotherPass() {
    first_pass_ = false;
    return std::exchange(changed_, false);
  }

 private:
  const Program& program_;
  TuneCallback progress_;
  size_t index_ = 0;
  bool first_pass_ = true;
  bool changed_ = false;
};

}  // namespace

absl::Status Runner::Tune(std::span<const NamedView> inputs, TuneCallback progress) {
  TENON_RETURN_IF_ERROR(Bind(inputs, {}));
  Context& context = *model_->context();
  TENON_RETURN_IF_ERROR(CheckCanTune(context, model_->policy()));
  if (!model_->keeps_weights())
    return InvalidError("tuning needs a model loaded with keep_weights");
  absl::Status status = TuneBound(progress);
  status.Update(context.tuning_cache().Save());
  return status;
}

absl::Status Runner::TuneBound(TuneCallback progress) {
  Tuner tuner(program_, progress);
  absl::Status status;
  int passes = 0;
  do {
    status = Execute(++passes <= kMostPasses ? &tuner : nullptr);
  } while (status.ok() && tuner.NeedsAnotherPass());
  autotuned_ = status.ok();
  return status;
}

}  // namespace tenon
