// The Runner's tuning: a run in which each step's algorithms are timed just before it.

#include <chrono>
#include <utility>
#include <vector>

#include "core/runtime/runner.h"
#include "core/select/whole_model_tuning.h"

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
    if (outcome.winner_nanoseconds != 0 && outcome.winner != outcome.heuristic)
      replacements_.push_back({step.operation().CacheKey(), outcome.heuristic, outcome.winner});
    changed_ |= outcome.winner != step.operation().launch().algorithm().name;
    return absl::OkStatus();
  }

  bool NeedsAnotherPass() {
    first_pass_ = false;
    return std::exchange(changed_, false);
  }

  const std::vector<Replacement>& replacements() const { return replacements_; }

 private:
  const Program& program_;
  TuneCallback progress_;
  size_t index_ = 0;
  bool first_pass_ = true;
  bool changed_ = false;
  std::vector<Replacement> replacements_;
};

}  // namespace

absl::Status Runner::Tune(std::span<const NamedView> inputs, TuneCallback progress) {
  const auto guard = StateGuard();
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
  autotuned_ = false;
  int passes = 0;
  do {
    TENON_RETURN_IF_ERROR(Execute(++passes <= kMostPasses ? &tuner : nullptr));
  } while (tuner.NeedsAnotherPass());
  if (!tuner.replacements().empty()) {
    const auto timed_run = [&]() -> absl::StatusOr<uint64_t> {
      const auto start = std::chrono::steady_clock::now();
      TENON_RETURN_IF_ERROR(Execute(nullptr));
      return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    };
    TENON_ASSIGN_OR_RETURN(
        const bool kept,
        KeepIfFaster(tuner.replacements(), model_->context()->tuning_cache(), timed_run));
    // It reports each step again, from the cache.
    Tuner reporter(program_, progress);
    if (!kept) TENON_RETURN_IF_ERROR(Execute(&reporter));
  }
  autotuned_ = true;
  return absl::OkStatus();
}

}  // namespace tenon
