// How a Runner plans a stretch: all of it, or with state, just the steps that a longer cache
// changes.

#include <algorithm>
#include <memory>
#include <utility>

#include "core/runtime/runner.h"

namespace tenon {
namespace {

using Mode = PlannedStep::Mode;

// Room for the masks and partial sums that grow with a cache, so that no token moves the arena.
constexpr size_t kArenaBytesPerPosition = 256;

}  // namespace

bool Runner::IsPlanned(size_t stretch) const {
  if (stretch >= planned_stretches_) return false;
  const auto [begin, end] = program_.stretches[stretch];
  return std::all_of(&steps_[begin], &steps_[end - 1] + 1, [&](const PlannedStep& step) {
    return step.mode() == Mode::kSkipped || step.ShapingValuesMatch(frame_);
  });
}

absl::Status Runner::Plan(size_t stretch, const CarriedState* carried) {
  if (stale_ != nullptr && stretch < placed_stretches_) {
    TENON_ASSIGN_OR_RETURN(const bool fits, Resize(stretch, carried));
    if (fits) return absl::OkStatus();
  }
  TENON_RETURN_IF_ERROR(PlanSteps(stretch, carried));
  const size_t live_bytes = stretch == 0 ? 0 : arena_after_[stretch - 1].high_water();
  size_t size = arena_after_[stretch].high_water();
  if (carried != nullptr && size > frame_.arena_bytes())
    size += kArenaBytesPerPosition * (carried->capacity() - carried->length());
  TENON_RETURN_IF_ERROR(frame_.GrowArena(size, live_bytes));
  planned_stretches_ = placed_stretches_ = stretch + 1;
  return absl::OkStatus();
}

absl::Status Runner::PlanSteps(size_t stretch, const CarriedState* carried) {
  planned_stretches_ = placed_stretches_ = stretch;
  ArenaPlanner& arena = arena_after_[stretch];
  arena.Clear();
  if (stretch != 0) arena = arena_after_[stretch - 1];
  if (carried != nullptr && stale_ == nullptr) stale_ = std::make_unique<StaleSteps>(program_);

  carries_ = carried != nullptr ? carried->routes().CarriesOf(program_) : std::span<const Carry>();
  const PlanningState state{program_, steps_,  frame_, &arena, outputs_, planned_cache_revision_,
                            carried,  carries_};
  const auto [begin, end] = program_.stretches[stretch];
  for (size_t index = begin; index < end; ++index) {
    const Step& step = program_.steps[index];
    if (StandsBy(step)) {
      steps_[index].Skip();
    } else {
      arena.BeginStep(index);
      const absl::Status status = steps_[index].Plan(state);
      if (!status.ok()) return Within(step.node->Describe(), status);
    }
    if (stale_ != nullptr) stale_->Planned(index, steps_[index].owner());
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Runner::Resize(size_t stretch, const CarriedState* carried) {
  // Until it succeeds, the plan is no use.
  const size_t placed = std::exchange(placed_stretches_, stretch);
  planned_stretches_ = stretch;
  const PlanningState state{program_, steps_,  frame_, nullptr, outputs_, planned_cache_revision_,
                            carried,  carries_};
  const Stretch& steps = program_.stretches[stretch];
  stale_->MarkDataDriven(steps);
  for (auto index = stale_->Take(steps.begin, steps.end); index;
       index = stale_->Take(*index + 1, steps.end)) {
    const Step& step = program_.steps[*index];
    if (StandsBy(step)) continue;
    const absl::StatusOr<bool> fits = steps_[*index].Resize(state, *stale_);
    if (!fits.ok()) return Within(step.node->Describe(), fits.status());
    if (!*fits) return false;
  }
  placed_stretches_ = placed;
  planned_stretches_ = stretch + 1;
  return true;
}

bool Runner::StandsBy(const Step& step) const {
  return step.fallback_for && steps_[*step.fallback_for].mode() != Mode::kSkipped;
}

}  // namespace tenon
