// Writes the seeds of the operator and cache fuzzers to FOLDER/operator and FOLDER/cache. The
// operators' are the property test's cases.

#include <fstream>
#include <string>

#include "core/check/operands.h"
#include "tests/core/check/cases/families.h"
#include "tests/core/graph/test_graph.h"
#include "tests/fuzz/operator_text.h"
#include "tests/fuzz/targets.h"

namespace tenon::test {
namespace {

void WriteOperatorSeed(const OpDef& def, uint64_t seed, const std::string& folder) {
  // Half are f32, which most fast kernels need.
  DType dtype = DType::kF32;
  if (def.inputs.size() != 0 && (seed % 2 != 0 || !def.input(0).dtypes.contains(dtype)))
    dtype = Draw(def, dtype, 0, seed).DTypeFor(0);
  Draw draw(def, dtype, 200, seed);
  GeneratorFor(def)->draw(draw);
  const absl::StatusOr<CheckCase> spec = draw.Finish();
  if (!spec.ok()) return;
  const absl::StatusOr<CaseOperands> operands = CaseOperands::Generate(*spec, Heap());
  if (!operands.ok()) return;
  OperatorUse use{spec->op, operands->inputs, {}, spec->outputs.size()};
  for (size_t i = 0; i < use.inputs.size(); ++i)
    use.constant.push_back((def.input(i).flags & kWeight) != 0 && seed % 4 != 3);
  std::ofstream(absl::StrCat(folder, "/operator/", def.name, seed)) << FormatOperatorUse(use);
}

}  // namespace
}  // namespace tenon::test

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string folder = argv[1];
  for (const tenon::OpDef* def : tenon::test::OpDefsWithKernels()) {
    for (uint64_t seed = 0; seed < 24; ++seed) tenon::test::WriteOperatorSeed(*def, seed, folder);
  }
  std::ofstream(folder + "/cache/tuned") << tenon::test::TunedCache();
}
