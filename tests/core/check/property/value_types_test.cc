// The dtypes that passes work out without shapes are those that each operator's `infer` gives.
#include "core/graph/ir/dtype_rules.h"

#include <cstdint>
#include <memory>

#include "core/check/operands.h"
#include "gtest/gtest.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

// False if the operator refuses the case.
bool ExpectSameDTypes(const CheckCase& spec) {
  const absl::StatusOr<CaseOperands> operands =
      CaseOperands::Generate(spec, std::make_shared<Allocator>());
  if (!operands.ok()) return false;
  const absl::StatusOr<Problem> problem = operands->Resolve(spec.op);
  if (!problem.ok()) return false;
  ValueTypes types;
  for (const CheckInput& input : spec.inputs) {
    types.push_back({.dtype = input.layout.dtype, .optional = !input.layout.present()});
  }
  for (size_t i = 0; i < spec.outputs.size(); ++i) {
    EXPECT_EQ(DTypeName(OutputType(spec.op, types, i).dtype), DTypeName(problem->outputs[i].dtype))
        << "output " << i << " of " << spec.op.ToString() << " needs a rule in dtype_rules.cc";
  }
  return true;
}

TEST(ValueTypesTest, AgreeWithEachOperator) {
  for (const OpDef* def : OpDefsWithKernels()) {
    ASSERT_NE(GeneratorFor(*def), nullptr) << def->name;
    int accepted = 0;
    for (const DType dtype : def->input(0).dtypes.members()) {
      for (uint64_t seed = 0; seed < 24; ++seed) {
        Draw draw(*def, dtype, 100, seed);
        GeneratorFor(*def)->draw(draw);
        const absl::StatusOr<CheckCase> spec = draw.Finish();
        accepted += spec.ok() && ExpectSameDTypes(*spec) ? 1 : 0;
      }
    }
    EXPECT_GT(accepted, 0) << def->name;
  }
}

}  // namespace
}  // namespace tenon::test
