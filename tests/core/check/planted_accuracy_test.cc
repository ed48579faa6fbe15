// Proof that the default limits can fail: naive's own results, with a planted error in each.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "core/check/checker.h"
#include "core/ops/catalog.h"
#include "core/select/table.h"
#include "gmock/gmock.h"
#include "tests/core/check/cases/programs.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

using Fault = float (*)(float right);

Fault planted = nullptr;

// For a dense output, and an operator whose naive kernel needs no workspace.
absl::Status RunPlanted(const KernelArgs& args) {
  TENON_RETURN_IF_ERROR(AlgorithmsFor(args.problem.op->def()).back()->run(args));
  auto* values = args.outputs[0].as<float>();
  std::transform(values, values + args.outputs[0].count(), values, planted);
  return absl::OkStatus();
}

constexpr Algorithm kPlanted = {.name = "planted", .operators = {}, .run = RunPlanted};

std::string Failure(CheckCase spec, Fault fault) {
  planted = fault;
  spec.algorithm = &kPlanted;
  return Checker(Context::Create({.threads = 1}).value()).Check(spec).value().failure;
}

void ExpectCaught(const CheckCase& spec, Fault fault, const char* reason = "past the limit") {
  SCOPED_TRACE(spec.op.ToString());
  EXPECT_EQ(Failure(spec, [](float right) { return right; }), "");
  EXPECT_THAT(Failure(spec, fault), HasSubstr(reason));
}

Operator Op(const char* name, const std::vector<Attribute>& attributes = {}) {
  return Operator::Create(*FindOpDef(name), attributes).value();
}

CheckInput Data(const Dims& shape, const Generator& generator = {}) {
  return {Layout::Dense(DType::kF32, shape), generator};
}

float ZeroIfSmall(float right) { return std::abs(right) < 1e-5F ? 0 : right; }

TEST(PlantedAccuracy, ZerosForSmallOutputs) {
  const CheckInput wide = Data({500}, Generator::Uniform(-20, 3));
  for (const char* name : {"Exp", "Sigmoid", "Gelu", "Swish", "Softmax"})
    ExpectCaught({.op = Op(name), .inputs = {wide}}, ZeroIfSmall);
  const Generator tiny = Generator::Normal(0, 1e-4);
  ExpectCaught({.op = Op("MatMul"), .inputs = {Data({9, 20}, tiny), Data({20, 7}, tiny)}},
               ZeroIfSmall);
}

TEST(PlantedAccuracy, OneLastPlaceWhereIeeeIsExact) {
  const Fault next = [](float right) { return std::nextafter(right, 1e9F); };
  for (const char* name : {"Add", "Sub", "Mul", "Div", "Max"})
    ExpectCaught({.op = Op(name), .inputs = {Data({50}), Data({50})}}, next);
  ExpectCaught({.op = Op("Sqrt"), .inputs = {Data({50}, Generator::Uniform(0, 9))}}, next);
}

TEST(PlantedAccuracy, TenLastPlacesInAFunction) {
  for (const char* name : {"Exp", "Erf", "Tanh", "Gelu"}) {
    ExpectCaught({.op = Op(name), .inputs = {Data({500})}},
                 [](float right) { return right * (1 + 10 * 0x1p-23F); });
  }
}

// The residual puts the sums where the activation is tiny.
TEST(PlantedAccuracy, AFusedActivationWhoseTailIsCutOff) {
  using enum Primitive;
  for (const Primitive curve : {kGelu, kGeluTanh, kSigmoid, kSwish}) {
    const double middle = curve == kGelu || curve == kGeluTanh ? -8 : -60;
    ExpectCaught({.op = Op("FusedMatMul", {{"program", test::ActivationProgram(curve)}}),
                  .inputs = {Data({9, 4}, Generator::Normal(0, 0.1)),
                             Data({4, 7}),
                             {},
                             Data({9, 7}, Generator::Normal(middle, 0.5))}},
                 ZeroIfSmall);
  }
}

TEST(PlantedAccuracy, ANaNThatAProductOrPoolTurnsIntoANumber) {
  std::vector<double> values(60, 0.5);
  values[31] = std::nan("");
  const CheckInput image = Data({2, 3, 10}, Generator::Values(values));
  const Fault clamped = [](float right) { return std::isnan(right) ? 0 : right; };
  ExpectCaught({.op = Op("Conv"), .inputs = {image, Data({4, 3, 3})}}, clamped, "nan, got 0");
  ExpectCaught({.op = Op("MatMul"), .inputs = {image, Data({10, 4})}}, clamped, "nan, got 0");
  ExpectCaught({.op = Op("GlobalAveragePool"), .inputs = {image}}, clamped, "nan, got 0");
}

TEST(PlantedAccuracy, AnOutlierThatSpoilsTheOtherSums) {
  CheckCase spec = {.op = Op("Conv"), .inputs = {Data({1, 8, 9, 9}), Data({4, 8, 3, 3})}};
  spec.constrain = [](std::span<const View> inputs) { inputs[0].as<float>()[40] = 1e9; };
  ExpectCaught(spec, [](float right) { return right + 0.025F; });
}

// Each sum is 1 - 1 + 1 - 1.
TEST(PlantedAccuracy, CancellationExcusesRoundingAndNoMore) {
  const CheckCase spec = {
      .op = Op("MatMul"),
      .inputs = {Data({3, 4}, Generator::Constant(1)), Data({4, 1}, Generator::Values({1, -1}))}};
  EXPECT_EQ(Failure(spec, [](float right) { return right + 2e-7F; }), "");
  ExpectCaught(spec, [](float right) { return right + 1e-4F; });
}

}  // namespace
}  // namespace tenon::test
