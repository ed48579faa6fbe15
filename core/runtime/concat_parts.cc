#include "core/runtime/concat_parts.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <vector>

#include "core/ops/schema/control.h"
#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/movement.h"

namespace tenon {
namespace {

bool IsConcat(const Step& step) { return step.node->op.name() == "Concat"; }

// Whether it always runs, and writes to memory that the plan gives it.
bool WritesAnywhere(const Step& step) {
  const OpDef& def = step.node->op.def();
  return !step.shape_only && !step.fallback_for && !step.node->falls_back && def.alias == nullptr &&
         !IsInterpreted(def) && !def.Is(kDataDependentShape) && !def.Is(kUserDefined) &&
         !DestinationInput(def);
}

}  // namespace

void FindConcatParts(Program& program, const ValueTypes& types) {
  std::vector<std::optional<size_t>> makers(program.values.size());
  for (size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    if (step.node->outputs.size() != 1 || !WritesAnywhere(step)) continue;
    const ValueId value = step.node->outputs[0];
    if (program.values[value].output == ValuePlan::kNotOutput && types[value].shape &&
        kPlainDTypes.contains(types[value].dtype))
      makers[value] = index;
  }
  // The last Concat of a value decides, as it often holds those before it.
  for (const Step& step : std::views::reverse(program.steps)) {
    if (!IsConcat(step) || !makers[step.node->outputs[0]]) continue;
    const ValueId result = step.node->outputs[0];
    const Dims& shape = *types[result].shape;
    const absl::StatusOr<int> axis = NormalizeAxis(step.node->op.Int("axis"), shape.size());
    const std::vector<ValueId>& inputs = step.node->inputs;
    const auto is_free = [&](ValueId value) {
      return value != kNoValue && makers[value] && !program.values[value].part;
    };
    if (!axis.ok() || IsSymbol(shape[*axis]) || !std::ranges::all_of(inputs, is_free) ||
        std::set(inputs.begin(), inputs.end()).size() != inputs.size())
      continue;
    ConcatPart next =
        program.values[result].part.value_or(ConcatPart{result, *axis, 0, shape[*axis]});
    if (next.axis != *axis) continue;
    for (const ValueId value : inputs) {
      program.values[value].part = next;
      next.offset += (*types[value].shape)[*axis];
    }
  }
  std::vector<std::optional<size_t>> first_steps(program.values.size());
  for (size_t index = 0; index < program.steps.size(); ++index) {
    for (const ValueId value : program.steps[index].node->outputs) {
      std::optional<ConcatPart>& part = program.values[value].part;
      if (!part) continue;
      first_steps[part->whole] = part->first_step = first_steps[part->whole].value_or(index);
    }
  }
}

std::optional<Layout> WholeOf(const ConcatPart& part, const Layout& first) {
  Dims shape = first.shape;
  shape[part.axis] = part.whole_length;
  if (first.empty() || !CheckShape(shape).ok()) return std::nullopt;
  return Layout::InOrder(first.dtype, shape, first.StrideOrder());
}

std::optional<Slot> SlotOfPart(const ConcatPart& part, const Layout& layout, const Slot& whole) {
  if (layout.dtype != whole.layout.dtype || layout.rank() != whole.layout.rank() || layout.empty())
    return std::nullopt;
  Slot slot = whole;
  slot.layout.shape[part.axis] = layout.shape[part.axis];
  if (slot.layout.shape != layout.shape ||
      part.offset + layout.shape[part.axis] > part.whole_length)
    return std::nullopt;
  slot.offset +=
      part.offset * whole.layout.strides[part.axis] * static_cast<intptr_t>(SizeOf(layout.dtype));
  return slot;
}

std::optional<Slot> JoinedSlot(const Frame& frame, const Node& concat, const Problem& problem) {
  const int axis = problem.params<AxisParams>().axis;
  Slot joined = frame.slot(concat.inputs[0]);
  if (!joined.block || !kPlainDTypes.contains(joined.layout.dtype)) return std::nullopt;
  const int64_t step =
      joined.layout.strides[axis] * static_cast<int64_t>(SizeOf(joined.layout.dtype));
  intptr_t offset = joined.offset;
  for (const ValueId value : concat.inputs) {
    const Slot& slot = frame.slot(value);
    if (slot.block != joined.block || slot.offset != offset || slot.layout.empty() ||
        slot.layout.strides != joined.layout.strides)
      return std::nullopt;
    offset += slot.layout.shape[axis] * step;
  }
  joined.layout.shape = problem.outputs[0].shape;
  return joined;
}

}  // namespace tenon
