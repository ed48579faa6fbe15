#include "core/runtime/planned_step.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/ops/schema/control.h"
#include "core/runtime/concat_parts.h"
#include "core/select/draw.h"

namespace tenon {
namespace {

const ConcatPart* PartOf(const Step& step) {
  if (step.node->outputs.empty()) return nullptr;
  const std::optional<ConcatPart>& part = step.program->values[step.node->outputs[0]].part;
  return part ? &*part : nullptr;
}

}  // namespace

PlannedStep::PlannedStep(const Step& step, size_t index, Threads threads)
    : step_(step),
      index_(index),
      draws_(step.node->op.def().Is(kRandom)),
      sets_shapes_(step.node->op.def().Is(kDataDependentShape)),
      has_weights_(step.op->dropped_weights()),
      joins_parts_(step.JoinsParts()),
      part_(PartOf(step)),
      threads_(threads),
      outputs_(step.node->outputs.size()),
      rooms_(outputs_.size() + 1),
      operation_(step.op, threads) {
  for (size_t i = 0; i < step.node->inputs.size(); ++i) {
    inputs_.push_back(step.op->constant(i));
    if (IsVariableInput(step, i)) variable_inputs_.push_back(i);
    if (IsVariableInput(step, i, kShaping)) shaping_inputs_.emplace_back(i, ValueSnapshot());
  }
  for (const size_t i : variable_inputs_) operands_.emplace_back(&inputs_[i], step.node->inputs[i]);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    operands_.emplace_back(&outputs_[i], step.node->outputs[i]);
    leaves_arena_ |= step.program->values[step.node->outputs[i]].output != ValuePlan::kNotOutput;
  }
  if (!IsInterpreted(step.node->op.def())) return;
  interpreter_ = step.bodies.empty() ? MakeSequenceInterpreter(step, threads)
                                     : MakeControlFlowInterpreter(step, threads);
  data_.resize(std::max(inputs_.size(), step.node->op.def().inputs.size()) + outputs_.size());
}

size_t PlannedStep::Footprint(const Step& step) {
  // The step, its Operation, its Launch and the kernel's arguments each list the operands.
  constexpr size_t kViewsPerOperand = 5;
  constexpr size_t kKernelBytes = 512;
  const size_t operands = std::max(step.node->inputs.size(), step.node->op.def().inputs.size()) +
                          step.node->outputs.size();
  return sizeof(PlannedStep) + sizeof(Launch) + kKernelBytes +
         operands * kViewsPerOperand * sizeof(View);
}

absl::Status PlannedStep::Plan(const PlanningState& state) {
  mode_ = Mode::kInterpreted;
  report_.reset();
  if (interpreter_ != nullptr) return absl::OkStatus();
  if (const Carry* carry = state.CarryOf(step_.node->outputs[0]);
      carry != nullptr && carry->passes) {
    mode_ = Mode::kView;
    state.frame.slot(step_.node->outputs[0]) = state.frame.slot(step_.node->inputs[0]);
    inputs_[0] = outputs_[0] = state.frame.ViewOf(step_.node->inputs[0]);
    return absl::OkStatus();
  }
  for (size_t i = 0; !state.carries.empty() && i < outputs_.size(); ++i)
    leaves_arena_ |= state.CarryOf(step_.node->outputs[i]) != nullptr;
  // The caller may have lent another buffer for an output, a Concat's parts may have moved, and a
  // borrowed Operation may have changed.
  if (leaves_arena_ || joins_parts_ || part_ != nullptr || borrowed_ != nullptr ||
      cache_revision_ != state.cache_revision)
    chosen_.reset();
  cache_revision_ = state.cache_revision;
  for (const size_t i : variable_inputs_) {
    const View input = state.frame.ViewOf(step_.node->inputs[i]);
    if (!SamePlacement(input, inputs_[i])) chosen_.reset();
    inputs_[i] = input;
    if (input.present()) continue;
    if (step_.node->op.name() != "Identity") {
      return InvalidError("input '", step_.node->op.def().input(i).name,
                          "' must be a tensor, not a sequence or absent");
    }
    state.frame.slot(step_.node->outputs[0]) = {};
    return absl::OkStatus();
  }
  if (chosen_ && !HasShapingValuesOf(*this)) chosen_.reset();

  chose_anew_ = !chosen_;
  if (!chosen_) {
    if (const PlannedStep* lender = FindLender(state)) TENON_RETURN_IF_ERROR(Borrow(*lender));
  }
  if (chosen_) {
    mode_ = *chosen_;
    if (mode_ == Mode::kView) TryViews(state);
  } else {
    TENON_RETURN_IF_ERROR(Choose(state));
  }
  if (mode_ != Mode::kLaunch) return absl::OkStatus();
  if (step_.shape_only) return RunWhilePlanning(state.frame);
  PlaceOutputs(state);
  return absl::OkStatus();
}

absl::StatusOr<bool> PlannedStep::Resize(const PlanningState& state, StaleSteps& stale) {
  if (interpreter_ != nullptr) return true;
  if (joins_parts_ || part_ != nullptr) return false;
  const Mode mode = mode_;
  absl::InlinedVector<Slot, 4> slots;
  for (const ValueId value : step_.node->outputs) slots.push_back(state.frame.slot(value));
  // Most of what is worked out from a shape, such as the batch, stays the same.
  std::byte values[64];
  const size_t known =
      mode == Mode::kShapeOnly && outputs_.size() == 1 && outputs_[0].bytes() <= sizeof(values)
          ? outputs_[0].bytes()
          : 0;
  std::copy_n(outputs_[0].as<std::byte>(), known, values);

  outgrew_ = false;
  TENON_RETURN_IF_ERROR(Plan(state));
  if (outgrew_ || mode_ != mode) return false;
  if (chose_anew_) stale.MarkBorrowersOf(index_);
  stale.Planned(index_, owner());
  for (size_t i = 0; mode != Mode::kSkipped && i < slots.size(); ++i) {
    const Slot& slot = state.frame.slot(step_.node->outputs[i]);
    if (slot.block != slots[i].block || slot.region != slots[i].region) return false;
    const bool same =
        slot.layout == slots[i].layout && slot.offset == slots[i].offset &&
        slot.spare_bytes == slots[i].spare_bytes &&
        (!step_.shape_only || (known != 0 && std::memcmp(values, outputs_[0].data, known) == 0));
    if (!same) stale.MarkReadersOf(step_.node->outputs[i]);
  }
  return true;
}

// For a step that was planned for the layouts that this one has.
bool PlannedStep::HasShapingValuesOf(const PlannedStep& other) const {
  return std::ranges::all_of(other.shaping_inputs_, [&](const auto& entry) {
    return entry.second.Matches(inputs_[entry.first]);
  });
}

// The caller may choose the strides of an output. Those of state follow from its route.
bool PlannedStep::PlacesOutputsLike(const PlannedStep& other, const PlanningState& state) const {
  if (!leaves_arena_ && !other.leaves_arena_) return true;
  const auto is_output = [&](ValueId value) {
    return state.program.values[value].output != ValuePlan::kNotOutput;
  };
  return std::ranges::equal(
      step_.node->outputs, other.step_.node->outputs, [&](ValueId a, ValueId b) {
        const Carry* ours = state.CarryOf(a);
        const Carry* theirs = state.CarryOf(b);
        if (ours == nullptr || theirs == nullptr)
          return ours == theirs && !is_output(a) && !is_output(b);
        const StateRoute& our_route = state.carried->routes().routes[ours->route];
        const StateRoute& their_route = state.carried->routes().routes[theirs->route];
        return our_route.kind == their_route.kind && our_route.axis == their_route.axis &&
               our_route.dtype == their_route.dtype;
      });
}

const PlannedStep* PlannedStep::FindLender(const PlanningState& state) const {
  if (has_weights_ && !has_launch_) return nullptr;
  // More than the steps of one kind in a layer.
  constexpr int kFarthest = 12;
  std::optional<size_t> index = step_.previous_alike;
  for (int distance = 0; index && distance < kFarthest; ++distance) {
    const PlannedStep& other = state.steps[*index];
    index = other.step_.previous_alike;
    const auto is_same = [&](size_t i) { return SamePlacement(inputs_[i], other.inputs_[i]); };
    if (other.chosen_ && std::ranges::all_of(variable_inputs_, is_same) &&
        HasShapingValuesOf(other) && PlacesOutputsLike(other, state))
      return &other;
  }
  return nullptr;
}

absl::Status PlannedStep::Borrow(const PlannedStep& lender) {
  shaping_inputs_ = lender.shaping_inputs_;
  borrowed_ = lender.borrowed_ != nullptr ? lender.borrowed_ : &lender;
  if (has_weights_) {
    for (View& output : outputs_) output.dtype = DType::kUndefined;
    absl::Status status = launch().Prepare(operation().problem(), outputs_);
    if (!status.ok()) {
      operation_ = Operation(step_.op, threads_);  // A kernel that failed may be in any state.
      has_launch_ = false;
      return status;
    }
  }
  chosen_ = lender.chosen_;
  return absl::OkStatus();
}

absl::Status PlannedStep::Choose(const PlanningState& state) {
  borrowed_ = nullptr;
  const absl::Status status = Prepare(state);
  has_launch_ = status.ok() && mode_ == Mode::kLaunch;
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  if (step_.node->falls_back && !absl::IsResourceExhausted(status)) {
    const bool slow = status.ok() && mode_ == Mode::kLaunch &&
                      (operation_.launch().algorithm().attributes & kNaive) != 0;
    if (!status.ok() || slow) {
      Skip();
      return absl::OkStatus();
    }
  }
  TENON_RETURN_IF_ERROR(status);
  // Only now that they are known to be valid, and so not huge.
  for (auto& [input, snapshot] : shaping_inputs_) snapshot.Take(inputs_[input]);
  chosen_ = mode_;
  return absl::OkStatus();
}

absl::Status PlannedStep::Prepare(const PlanningState& state) {
  TENON_RETURN_IF_ERROR(operation_.Resolve(inputs_, outputs_.size()));
  const Problem& problem = operation_.problem();
  TENON_RETURN_IF_ERROR(CheckHasDestination(problem));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    outputs_[i] = {};
    if (const Carry* carry = state.CarryOf(step_.node->outputs[i])) {
      TENON_ASSIGN_OR_RETURN(const Layout layout,
                             state.carried->LayoutFor(*carry, problem.outputs[i]));
      outputs_[i] = {layout, nullptr, kSpareBytes};
      continue;
    }
    const int output = state.program.values[step_.node->outputs[i]].output;
    if (output == ValuePlan::kNotOutput) continue;
    const Layout dense = Layout::Dense(problem.outputs[i].dtype, problem.outputs[i].shape);
    const View& lent = state.caller_outputs[output];
    if (lent.present() && (lent.dtype != dense.dtype || lent.shape != dense.shape)) {
      return InvalidError("the buffer for output '", state.program.graph.outputs[output].name,
                          "': expected ", dense, ", got ", lent.dtype, lent.shape);
    }
    outputs_[i] = lent.present() ? lent : View{dense, nullptr, kSpareBytes};
  }
  whole_.reset();
  mode_ = !leaves_arena_ && (TryViews(state) || TryJoin(state)) ? Mode::kView : Mode::kLaunch;
  if (mode_ == Mode::kView) return absl::OkStatus();
  return part_ != nullptr ? AimAtPart(state) : operation_.Select(outputs_);
}

bool PlannedStep::TryJoin(const PlanningState& state) {
  const std::optional<Slot> joined =
      joins_parts_ ? JoinedSlot(state.frame, *step_.node, operation_.problem()) : std::nullopt;
  if (!joined || !joined->block) return false;
  const ValueId value = step_.node->outputs[0];
  state.frame.slot(value) = *joined;
  state.Extend(*joined, value);
  outputs_[0] = state.frame.ViewOf(value);
  return true;
}

std::optional<Slot> PlannedStep::PartSlot(const PlanningState& state) const {
  if (part_ == nullptr) return std::nullopt;
  const std::optional<Slot>& whole = state.steps[part_->first_step].whole_;
  return whole ? SlotOfPart(*part_, operation_.problem().outputs[0], *whole) : std::nullopt;
}

// The whole takes the stride order that the algorithm of its first part prefers.
absl::Status PlannedStep::AimAtPart(const PlanningState& state) {
  if (part_->first_step == index_) {
    TENON_RETURN_IF_ERROR(operation_.Select(outputs_));
    const std::optional<Layout> layout = WholeOf(*part_, launch().output(0));
    if (!layout) return absl::OkStatus();
    const size_t block =
        state.arena->Allocate(layout->bytes(), state.program.values[part_->whole].last_step);
    whole_ = {*layout, kSpareBytes, Frame::kArenaRegion, static_cast<intptr_t>(block), block};
  }
  if (const std::optional<Slot> slot = PartSlot(state))
    outputs_[0] = {slot->layout, nullptr, kSpareBytes};
  return operation_.Select(outputs_);
}

bool PlannedStep::TryViews(const PlanningState& state) {
  const OpDef& def = step_.node->op.def();
  if (def.alias == nullptr) return false;
  const Slot source = IsVariableInput(step_, 0) ? state.frame.slot(step_.node->inputs[0])
                                                : Frame::FixedSlot(inputs_[0]);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const std::optional<Alias> alias = def.alias(operation().problem(), i);
    if (!alias || !alias->layout.CheckPacking().ok()) {
      std::ranges::fill(outputs_, View());
      return false;
    }
    const ValueId value = step_.node->outputs[i];
    Slot& slot = state.frame.slot(value) = source;
    slot.layout = alias->layout;
    if (!slot.layout.empty()) {
      slot.offset += alias->offset * static_cast<intptr_t>(SizeOf(slot.layout.dtype));
    }
    state.Extend(slot, value);
    outputs_[i] = state.frame.ViewOf(value);
  }
  return true;
}

bool PlannedStep::TryUpdateInPlace(const PlanningState& state) {
  const std::optional<size_t> destination = DestinationInput(step_.node->op.def());
  if (!operation().problem().updates_output || !IsVariableInput(step_, destination.value_or(0))) {
    updates_in_place_ = false;
    return false;
  }
  const auto slot_of = [&](size_t input) { return state.frame.slot(step_.node->inputs[input]); };
  const Slot source = slot_of(destination.value_or(0));
  const auto shares_block = [&](size_t input) { return slot_of(input).block == source.block; };
  const bool dies_here = state.arena == nullptr
                             ? updates_in_place_
                             : source.block && state.arena->LastStep(*source.block) == index_;
  updates_in_place_ = dies_here && source.layout == launch().output(0) &&
                      std::ranges::count_if(variable_inputs_, shares_block) == 1;
  if (!updates_in_place_) return false;
  const ValueId value = step_.node->outputs[0];
  state.frame.slot(value) = source;
  state.Extend(source, value);
  return true;
}

// Returns the block, which while resizing is the one that it had. `room` is an index into rooms_.
size_t PlannedStep::Reserve(const PlanningState& state, size_t room, ByteCount bytes,
                            size_t last_step, size_t block) {
  const size_t size = std::min<ByteCount>(bytes, SIZE_MAX);
  if (state.arena == nullptr) {
    outgrew_ |= size > rooms_[room];
    return block;
  }
  // With state, a block has room to grow, unless it is so large that it must be a prompt's.
  constexpr size_t kMostRoundedBytes = 256 << 10;
  rooms_[room] = state.carried != nullptr && size != 0 && size < kMostRoundedBytes
                     ? std::bit_ceil(size + size / 2)
                     : size;
  return size == 0 ? 0 : state.arena->Allocate(rooms_[room], last_step);
}

void PlannedStep::PlaceOutputs(const PlanningState& state) {
  const Launch& launch = this->launch();
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const ValueId value = step_.node->outputs[i];
    const ValuePlan& plan = state.program.values[value];
    Slot& slot = state.frame.slot(value);
    if (state.CarryOf(value) != nullptr) {
      slot = {launch.output(i), kSpareBytes, state.frame.OwnRegion(value)};
    } else if (plan.output != ValuePlan::kNotOutput) {
      slot = {launch.output(i), outputs_[i].spare_bytes, state.frame.OutputRegion(plan.output)};
    } else if (const std::optional<Slot> part = PartSlot(state); part && part->block) {
      slot = *part;
      state.Extend(slot, value);
    } else if (i == 0 && TryUpdateInPlace(state)) {
      rooms_[0] = 0;
    } else {
      const size_t block = Reserve(state, i, std::max<size_t>(launch.output(i).bytes(), 1),
                                   plan.last_step, slot.block.value_or(0));
      slot = {launch.output(i), kSpareBytes, Frame::kArenaRegion, static_cast<intptr_t>(block),
              block};
    }
    outputs_[i] = state.frame.ViewOf(value);
  }
  workspace_offset_ =
      Reserve(state, outputs_.size(), launch.workspace_bytes(), index_, workspace_offset_);
}

absl::Status PlannedStep::RunWhilePlanning(Frame& frame) {
  mode_ = Mode::kShapeOnly;
  Launch& launch = this->launch();
  ByteCount size = launch.workspace_bytes();
  for (size_t i = 0; i < outputs_.size(); ++i)
    size += RoundUp(launch.output(i).bytes(), kAlignment);
  TENON_RETURN_IF_ERROR(shape_values_.Reserve(frame.allocator(), size));
  std::byte* next = shape_values_.data();
  for (size_t i = 0; i < outputs_.size(); ++i) {
    outputs_[i] = {launch.output(i), next, kSpareBytes};
    next += RoundUp(launch.output(i).bytes(), kAlignment);
  }
  TENON_RETURN_IF_ERROR(launch.Run(inputs_, outputs_, next));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    frame.slot(step_.node->outputs[i]) = Frame::FixedSlot(outputs_[i]);
  }
  return absl::OkStatus();
}

bool PlannedStep::ShapingValuesMatch(const Frame& frame) const {
  return mode_ == Mode::kShapeOnly || std::ranges::all_of(shaping_inputs_, [&](const auto& entry) {
           const ValueId value = step_.node->inputs[entry.first];
           return frame.slot(value).region == Frame::kFixedRegion ||
                  entry.second.Matches(frame.ViewOf(value));
         });
}

void PlannedStep::Locate(const Frame& frame) {
  for (const auto& [view, value] : operands_) view->data = frame.AddressOf(value);
}

absl::Status PlannedStep::Run(Frame& frame, RunScope& scope, bool& reshaped) {
  std::byte* workspace =
      frame.Address(Frame::kArenaRegion, static_cast<intptr_t>(workspace_offset_));
  uint64_t draw = 0;
  if (draws_) {
    TENON_ASSIGN_OR_RETURN(draw, NextDraw(*step_.op, scope.draws));
  }
  TENON_RETURN_IF_ERROR(launch().Run(inputs_, outputs_, workspace, draw));
  if (!sets_shapes_) return absl::OkStatus();
  for (size_t i = 0; i < outputs_.size(); ++i) {
    Layout& known = frame.slot(step_.node->outputs[i]).layout;
    reshaped |= known != outputs_[i].layout();
    known = outputs_[i];
  }
  return absl::OkStatus();
}

absl::Status PlannedStep::Interpret(Frame& frame, RunScope& scope, bool& reshaped) {
  const Node& node = *step_.node;
  if (interpreter_ == nullptr) {  // An Identity.
    frame.sequence(node.outputs[0]) = frame.sequence(node.inputs[0]);
    ReleaseDeadSequences(frame);
    return absl::OkStatus();
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    data_[i] = IsVariableInput(step_, i) ? frame.DatumOf(node.inputs[i]) : Datum{inputs_[i]};
  }
  const std::span<Datum> results = std::span(data_).last(outputs_.size());
  for (const ValueId value : node.outputs) frame.sequence(value) = nullptr;
  absl::Status status =
      interpreter_->Run(std::span(data_).first(data_.size() - results.size()), results, scope);
  for (size_t i = 0; status.ok() && i < results.size(); ++i) {
    reshaped |= frame.Place(node.outputs[i], results[i]);
  }
  ReleaseDeadSequences(frame);
  return status;
}

// Without this, a run would hold every list that it has made, and the next run those and its own.
void PlannedStep::ReleaseDeadSequences(Frame& frame) {
  for (Datum& datum : data_) datum.sequence = nullptr;
  for (const size_t i : variable_inputs_) {
    const ValueId value = step_.node->inputs[i];
    const ValuePlan& plan = step_.program->values[value];
    if (plan.last_step == index_ && !plan.is_input && plan.output == ValuePlan::kNotOutput) {
      frame.sequence(value) = nullptr;
    }
  }
}

const StepReport& PlannedStep::Report() const {
  if (report_) return *report_;
  if (mode_ == Mode::kLaunch)
    return report_.emplace(StepReport::Of(step_.node->name, step_.label, launch()));
  const char* how = mode_ == Mode::kView ? "view" : mode_ == Mode::kShapeOnly ? "shape" : "runtime";
  return report_.emplace(StepReport{step_.node->name, step_.label, how, kReproducible});
}

}  // namespace tenon
