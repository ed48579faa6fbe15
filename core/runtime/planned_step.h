// One Runner's state for one step: how it runs on the current shapes, and where its outputs go.
#ifndef TENON_CORE_RUNTIME_PLANNED_STEP_H_
#define TENON_CORE_RUNTIME_PLANNED_STEP_H_

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/runtime/arena_planner.h"
#include "core/runtime/frame.h"
#include "core/runtime/interpreter.h"
#include "core/select/borrowing.h"
#include "core/select/operation.h"
#include "core/select/step_report.h"

namespace tenon {

struct PlanningState {
  const Program& program;
  Frame& frame;
  ArenaPlanner& arena;
  // For each of the graph's outputs; not present() where the Runner provides the buffer.
  std::span<const View> caller_outputs;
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

  // A fused step that has a fallback comes out as kSkipped if it does not fit.
  absl::Status Plan(const PlanningState& state);
  void Skip() { mode_ = Mode::kSkipped; }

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
  const Operation& operation() const { return operation_; }
  std::span<const View> inputs() const { return inputs_; }
  std::span<const View> outputs() const { return outputs_; }
  StepReport Report() const;
  size_t copied_bytes() const {
    return mode_ == Mode::kLaunch ? operation_.launch().copied_bytes() : 0;
  }
  size_t& log_entry() { return log_entry_; }

  // An estimate of what one takes from the heap once it is planned.
  static size_t Footprint(const Step& step);

 private:
  absl::Status Choose(const PlanningState& state);
  bool TryViews(const PlanningState& state);
  void PlaceOutputs(const PlanningState& state);
  bool TryUpdateInPlace(const PlanningState& state);
  absl::Status RunWhilePlanning(Frame& frame);
  void ReleaseDeadSequences(Frame& frame);

  const Step& step_;
  size_t index_;
  Mode mode_ = Mode::kSkipped;
  Operation operation_;
  std::vector<View> inputs_;
  std::vector<View> outputs_;
  std::vector<size_t> variable_inputs_;
  std::vector<std::pair<size_t, ValueSnapshot>> shaping_inputs_;
  size_t workspace_offset_ = 0;
  size_t log_entry_ = StepLog::kNone;
  std::unique_ptr<Interpreter> interpreter_;
  std::vector<Datum> data_;  // Its inputs, and then its outputs.
  Buffer shape_values_;      // A shape-only step's outputs, which outlast the run.
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_PLANNED_STEP_H_
