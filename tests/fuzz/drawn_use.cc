#include "tests/fuzz/drawn_use.h"

#include "core/check/operands.h"
#include "tests/core/check/cases/families.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {

std::optional<OperatorUse> DrawUse(const OpDef& def, uint64_t seed, int64_t budget) {
  // Half are f32, which most fast kernels need.
  DType dtype = DType::kF32;
  if (def.inputs.size() != 0 && (seed % 2 != 0 || !def.input(0).dtypes.contains(dtype)))
    dtype = Draw(def, dtype, 0, seed).DTypeFor(0);
  Draw draw(def, dtype, budget, seed);
  GeneratorFor(def)->draw(draw);
  const absl::StatusOr<CheckCase> spec = draw.Finish();
  if (!spec.ok()) return std::nullopt;
  const absl::StatusOr<CaseOperands> operands = CaseOperands::Generate(*spec, Heap());
  if (!operands.ok()) return std::nullopt;
  OperatorUse use{spec->op, operands->inputs, {}, spec->outputs.size()};
  for (size_t i = 0; i < use.inputs.size(); ++i)
    use.constant.push_back(def.input(i).Is(kWeight) && seed % 4 != 3);
  return use;
}

}  // namespace tenon::test
