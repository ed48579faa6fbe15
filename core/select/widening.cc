#include "core/select/widening.h"

#include <algorithm>

namespace tenon {
namespace {

void WidenLayout(Layout& layout) {
  if (IsHalfFloat(layout)) layout = Layout{DType::kF32, layout.shape, layout.strides}.Compacted();
}

}  // namespace

bool CanWiden(const OpDef& def) {
  return !def.Is(kExact) && !def.Is(kDataDependentShape) && !def.Is(kRoundsToCodes) &&
         def.alias == nullptr && !DestinationInput(def);
}

bool HasHalfFloats(const Problem& problem) {
  return std::ranges::any_of(problem.inputs, IsHalfFloat);
}

void Widen(Problem& problem) {
  std::ranges::for_each(problem.inputs, WidenLayout);
  std::ranges::for_each(problem.outputs, WidenLayout);
}

}  // namespace tenon
