// One Runner's state for one step: how it runs on the current shapes, and where its outputs go.
#ifndef TENON_CORE_RUNTIME_PLANNED_STEP_H_
#define TENON_CORE_RUNTIME_PLANNED_STEP_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/runtime/arena_planner.h"
#include "core/runtime/carried_state.h"
#include "core/runtime/frame.h"
#include "core/runtime/interpreter.h"
#include "core/runtime/stale_steps.h"
#include "core/select/borrowing.h"
#include "core/select/operation.h"
#include "core/select/step_report.h"

namespace tenon {

class PlannedStep;

struct PlanningState {
  const Program& program;
  std::span<const PlannedStep> steps;
  Frame& frame;
  ArenaPlanner* arena;  // Null while steps are resized where they lie.
  // For each of the graph's outputs; not present() where the Runner provides the buffer.
  std::span<const View> caller_outputs;
  uint64_t cache_revision = 0;  // Of the tuning cache.
  const CarriedState* carried = nullptr;
  std::span<const Carry> carries;  // Of this program.

  void Extend(const Slot& slot, ValueId value) const {
    if (arena != nullptr && slot.block) arena->Extend(*slot.block, program.values[value].last_step);
  }
  // Null unless the value lies in the state.
  const Carry* CarryOf(ValueId value) const {
    return !carries.empty() && carries[value].route != Carry::kNone ? &carries[value] : nullptr;
  }
};

class PlannedStep {
 public:
  enum class Mode {
    kSkipped,    // A fused step that did not fit, or the fallback of one that did.
    kView,       // Its outputs are its input under other strides.
    kShapeOnly,  // It ran while being planned.
    kLaunch,
    kInterpreted,  // Control flow, or work on what is no tensor.
  };

  PlannedStep(const Step& step, size_t index, Threads threads);

  // A fused step that has a fallback comes out as kSkipped if it does not fit. One whose inputs
  // have the layouts and shaping values of last time keeps its algorithm, and is only placed anew.
  // One whose inputs are like those of an earlier, alike step uses the Operation of that.
  absl::Status Plan(const PlanningState& state);
  // Plans it without an arena, and marks the steps that this changes. False if it would need other
  // memory than it has; it must then be planned in full.
  absl::StatusOr<bool> Resize(const PlanningState& state, StaleSteps& stale);
  void Skip() {
    mode_ = Mode::kSkipped;
    chosen_.reset();
  }

  // Whether the values that its output shapes were worked out from are still the same.
  bool ShapingValuesMatch(const Frame& frame) const;

  // Brings the addresses in inputs() and outputs() up to date.
  void Locate(const Frame& frame);

  // For kLaunch, after Locate. Sets `reshaped` if an output's shape depends on the data, and is not
  // that of the run before.
  absl::Status Run(Frame& frame, RunScope& scope, bool& reshaped);

  // The same for kInterpreted.
  absl::Status Interpret(Frame& frame, RunScope& scope, bool& reshaped);

  Mode mode() const { return mode_; }
  const Step& step() const { return step_; }
  const Operation& operation() const {
    return (borrowed_ != nullptr ? borrowed_ : this)->operation_;
  }
  std::span<const View> inputs() const { return inputs_; }
  std::span<const View> outputs() const { return outputs_; }
  // Whether an output is the graph's, or state.
  bool leaves_arena() const { return leaves_arena_; }
  // The step whose Operation it uses.
  size_t owner() const { return borrowed_ != nullptr ? borrowed_->index_ : index_; }
  const StepReport& Report() const;
  size_t copied_bytes() const { return mode_ == Mode::kLaunch ? launch().copied_bytes() : 0; }
  size_t& log_entry() { return log_entry_; }

  // An estimate of what one takes from the heap once it is planned.
  static size_t Footprint(const Step& step);

 private:
  Launch& launch() const { return (has_weights_ ? operation_ : operation()).launch(); }
  bool HasShapingValuesOf(const PlannedStep& other) const;
  bool PlacesOutputsLike(const PlannedStep& other, const PlanningState& state) const;
  const PlannedStep* FindLender(const PlanningState& state) const;
  absl::Status Borrow(const PlannedStep& lender);
  absl::Status Choose(const PlanningState& state);
  absl::Status Prepare(const PlanningState& state);
  bool TryViews(const PlanningState& state);
  bool TryJoin(const PlanningState& state);
  absl::Status AimAtPart(const PlanningState& state);
  std::optional<Slot> PartSlot(const PlanningState& state) const;
  void PlaceOutputs(const PlanningState& state);
  size_t Reserve(const PlanningState& state, size_t room, ByteCount bytes, size_t last_step,
                 size_t block);
  bool TryUpdateInPlace(const PlanningState& state);
  absl::Status RunWhilePlanning(Frame& frame);
  void ReleaseDeadSequences(Frame& frame);

  const Step& step_;
  size_t index_;
  Mode mode_ = Mode::kSkipped;
  std::optional<Mode> chosen_;  // What operation() is ready for, with `inputs_` as they are.
  uint64_t cache_revision_ = 0;
  bool leaves_arena_ = false;
  bool draws_;
  bool sets_shapes_;
  bool chose_anew_ = false;        // In its latest plan.
  bool updates_in_place_ = false;  // Output 0 has the block of an input.
  bool outgrew_ = false;
  bool has_weights_;  // Its own Launch holds them, so it runs that even when it borrows.
  bool has_launch_ = false;
  bool joins_parts_;
  const ConcatPart* part_;     // Null unless its output is one.
  std::optional<Slot> whole_;  // If that is the first part.
  Threads threads_;
  // Its owner comes earlier, so this step is always planned again after it.
  const PlannedStep* borrowed_ = nullptr;
  std::vector<View> inputs_;
  std::vector<View> outputs_;
  std::vector<size_t> variable_inputs_;
  std::vector<std::pair<size_t, ValueSnapshot>> shaping_inputs_;
  // What a run needs of the node, which it would find cold when weights stream through the cache.
  absl::InlinedVector<std::pair<View*, ValueId>, 4> operands_;
  mutable std::optional<StepReport> report_;
  absl::InlinedVector<size_t, 2> rooms_;  // The size of each output's block, and of the workspace.
  size_t workspace_offset_ = 0;
  size_t log_entry_ = StepLog::kNone;
  std::unique_ptr<Interpreter> interpreter_;
  std::vector<Datum> data_;  // Its inputs, and then its outputs.
  Operation operation_;
  Buffer shape_values_;  // A shape-only step's outputs, which outlast the run.
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_PLANNED_STEP_H_
