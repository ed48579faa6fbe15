// What a Runner holds between runs: its own inputs and state, and reserving, foreseeing and giving
// back.

#include <algorithm>
#include <utility>

#include "core/runtime/runner.h"
#include "core/select/copy.h"

namespace tenon {
namespace {

absl::StatusOr<Layout> LayoutFor(const Port& port, const Dims& shape) {
  TENON_RETURN_IF_ERROR(Within(absl::StrCat("input '", port.name, "'"), CheckShape(shape)));
  if (port.dtype == DType::kUndefined)
    return InvalidError("input '", port.name, "' has no declared dtype");
  const Layout layout = Layout::Dense(port.dtype, shape);
  TENON_RETURN_IF_ERROR(CheckAgainstPort(port, AsDeclared(port, View{layout}), nullptr));
  return layout;
}

absl::StatusOr<View> Zeros(const Layout& layout, Buffer& buffer, const AllocatorPtr& allocator) {
  TENON_RETURN_IF_ERROR(buffer.Reserve(allocator, layout.bytes()));
  TENON_RETURN_IF_ERROR(ZeroBytes(buffer.data(), layout.bytes()));
  return View{layout, buffer.data(), kSpareBytes};
}

}  // namespace

absl::StatusOr<View> Runner::OwnInput(std::string_view name, const Dims& shape) {
  TENON_ASSIGN_OR_RETURN(const size_t index, FindInput(program_.graph, name));
  if (CarriesInput(index)) return InvalidError("input '", name, "' is kept as state");
  OwnedInput& own = own_inputs_[index];
  if (own.view.present() && own.view.shape == shape) return own.view;
  TENON_ASSIGN_OR_RETURN(const Layout layout, LayoutFor(model_->inputs()[index], shape));
  own.view = View();
  TENON_ASSIGN_OR_RETURN(own.view, Zeros(layout, own.buffer, frame_.allocator()));
  return own.view;
}

absl::Status Runner::KeepState(const StateOptions& options) {
  TENON_ASSIGN_OR_RETURN(const std::vector<StatePair> pairs,
                         FindStatePairs(*model_, options.pairs));
  return CarryPairs(pairs, options.capacity);
}

absl::Status Runner::CarryPairs(std::span<const StatePair> pairs, int64_t capacity) {
  TENON_ASSIGN_OR_RETURN(std::unique_ptr<CarriedState> state,
                         CarriedState::Create(*model_, pairs, capacity));
  Trim();
  state_ = std::move(state);
  scope_.state = state_.get();
  return absl::OkStatus();
}

absl::StatusOr<Runner::StandIns> Runner::MakeStandIns(std::span<const InputShape> shapes) const {
  StandIns result;
  const auto add = [&](const Port& port, const Dims& shape) -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const Layout layout, LayoutFor(port, shape));
    TENON_ASSIGN_OR_RETURN(const View zeros,
                           Zeros(layout, result.memory.emplace_back(), frame_.allocator()));
    result.inputs.push_back({port.name, zeros});
    return absl::OkStatus();
  };
  const std::span<const Port> ports = model_->inputs();
  for (const InputShape& given : shapes) {
    TENON_ASSIGN_OR_RETURN(const size_t index, FindInput(program_.graph, given.name));
    TENON_RETURN_IF_ERROR(add(ports[index], given.shape));
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    const Port& port = ports[i];
    const bool given = std::ranges::find(shapes, port.name, &InputShape::name) != shapes.end();
    if (given || port.optional || CarriesInput(i) || own_inputs_[i].view.present()) continue;
    if (!port.shape || std::ranges::count(*port.shape, Port::kFree) != 0)
      return InvalidError("input '", port.name, "' has a free dimension, so it needs a shape");
    TENON_RETURN_IF_ERROR(add(port, *port.shape));
  }
  return result;
}

absl::Status Runner::Warm(std::span<const InputShape> shapes) {
  ForgetRun();
  const uint64_t draws = scope_.draws;
  absl::Status status = Supervise([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const StandIns stand_ins, MakeStandIns(shapes));
    const auto guard = StateGuard();
    return RunUncommitted(stand_ins.inputs, {}, nullptr);
  });
  scope_.draws = draws;
  ForgetRun();
  return status;
}

absl::StatusOr<MemoryPlan> Runner::PlanMemory(std::span<const InputShape> shapes) {
  ForgetRun();
  TENON_ASSIGN_OR_RETURN(const StandIns stand_ins, MakeStandIns(shapes));
  const auto guard = StateGuard();
  TENON_RETURN_IF_ERROR(Bind(stand_ins.inputs, {}));
  MemoryPlan plan{.complete = program_.stretches.size() <= 1};
  if (program_.stretches.empty()) return plan;
  TENON_RETURN_IF_ERROR(
      WithAllocator(frame_.allocator(), [&] { return PlanSteps(0, state_.get()); }));
  plan.arena_bytes = arena_after_[0].high_water();
  for (size_t index = 0; index < program_.stretches[0].end; ++index) {
    const PlannedStep::Mode mode = steps_[index].mode();
    if (mode == PlannedStep::Mode::kInterpreted) plan.complete = false;
    if (mode != PlannedStep::Mode::kLaunch) continue;
    for (const ValueId value : program_.steps[index].node->outputs) {
      const int output = program_.values[value].output;
      if (output != ValuePlan::kNotOutput && !CarriesOutput(output))
        plan.output_bytes += frame_.slot(value).layout.bytes();
    }
  }
  return plan;
}

void Runner::Trim() {
  ForgetRun();
  // All that can fail comes first.
  std::vector<PlannedStep> steps = NewSteps();
  Frame frame(program_, frame_.allocator());
  output_buffers_ = OutputBuffers(holders_.size());
  steps_ = std::move(steps);
  frame_ = std::move(frame);
  for (ArenaPlanner& arena : arena_after_) arena = ArenaPlanner();
  planned_inputs_.clear();
  planned_outputs_.clear();
  planned_stretches_ = placed_stretches_ = 0;
  stale_.reset();
}

}  // namespace tenon
