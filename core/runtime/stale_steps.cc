#include "core/runtime/stale_steps.h"

#include <algorithm>
#include <utility>

namespace tenon {

StaleSteps::StaleSteps(const Program& program)
    : readers_(program.values.size()),
      sharing_(program.steps.size()),
      is_stale_(program.steps.size()) {
  std::vector<bool> is_planned_value(program.values.size());
  for (uint32_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    if (step.previous_alike) sharing_[*step.previous_alike].next_alike = index;
    for (size_t i = 0; i < step.node->inputs.size(); ++i) {
      if (!IsVariableInput(step, i)) continue;
      const ValueId value = step.node->inputs[i];
      readers_[value].push_back(index);
      if (IsVariableInput(step, i, kShaping) && !is_planned_value[value])
        data_driven_.push_back(index);
    }
    for (const ValueId value : step.node->outputs) is_planned_value[value] = step.shape_only;
  }
}

void StaleSteps::MarkReadersOf(ValueId value) {
  for (const uint32_t step : readers_[value]) is_stale_[step] = 1;
}

void StaleSteps::MarkBorrowersOf(size_t step) {
  if (!std::exchange(sharing_[step].lends, false)) return;
  for (uint32_t other = sharing_[step].next_alike; other != 0; other = sharing_[other].next_alike) {
    if (sharing_[other].owner == step) is_stale_[other] = 1;
  }
}

void StaleSteps::MarkDataDriven(const Stretch& stretch) {
  for (auto step = std::ranges::lower_bound(data_driven_, stretch.begin);
       step != data_driven_.end() && *step < stretch.end; ++step)
    is_stale_[*step] = 1;
}

std::optional<size_t> StaleSteps::Take(size_t begin, size_t end) {
  const size_t step =
      std::find(is_stale_.data() + begin, is_stale_.data() + end, 1) - is_stale_.data();
  if (step == end) return std::nullopt;
  is_stale_[step] = 0;
  return step;
}

void StaleSteps::Planned(size_t step, size_t owner) {
  is_stale_[step] = 0;
  sharing_[step].owner = static_cast<uint32_t>(owner);
  sharing_[owner].lends |= owner != step;
}

}  // namespace tenon
