// Faults that no single step shows, planted for the comparison of whole runs.
#include <cmath>
#include <limits>
#include <memory>
#include <string>

#include "core/check/verify.h"
#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLowest = std::numeric_limits<float>::lowest();

class VerifyOutputsTest : public testing::Test {
 protected:
  std::string Input(const Tensor& tensor) {
    input = tensor;
    return graph.Input(tensor);
  }
  std::string Cast(const std::string& value, DType to) {
    return graph.Op("Cast", {value}, {{"to", static_cast<int64_t>(to)}});
  }
  std::string Softmax(const std::string& value) { return graph.Op("Softmax", {value}); }

  void Load(const std::string& output, const Policy& policy = {}) {
    model = Must(Model::Create(Must(Context::Create({.threads = 1})), graph.Build({output}),
                               {.policy = policy, .keep_weights = true}));
  }

  // The output's failure. Every step must pass, so that only the whole run can find the fault.
  std::string Failure() {
    const NamedView named{model->inputs()[0].name, input.view()};
    report = Must(Verify(*Must(Runner::Create(model)), {&named, 1},
                         [](const VerifiedStep& /*step*/) { return true; }));
    EXPECT_EQ(report.failed_count, 0) << report.first_failed->failure;
    return report.whole_run.outputs.at(0).failure;
  }
  std::string FailureOf(const std::string& output) {
    Load(output);
    return Failure();
  }

  TestGraph graph;
  Tensor input;
  ModelPtr model;
  VerifyReport report;
};

TEST_F(VerifyOutputsTest, FindsAWronglyFoldedConstant) {
  const std::string folded = graph.Op("Sqrt", {graph.Constant(Values({4}, {1, 4, 9, 16}))});
  // So small that any limit with a floor would let it pass.
  Load(graph.Op("Mul", {Input(Random({8, 4}, 1e-9, 2e-9)), folded}));
  EXPECT_EQ(Failure(), "");
  for (const Value& value : model->program().graph.values) {
    if (value.name == folded) value.constant.view().as<float>()[3] *= 1.001F;
  }
  EXPECT_THAT(Failure(), HasSubstr("off from a whole naive run"));
}

TEST_F(VerifyOutputsTest, FailsANaNThatReachesAnOutput) {
  const std::string root = graph.Op("Sqrt", {Input(Values({3}, {4, -1, 9}))});
  EXPECT_THAT(FailureOf(graph.Op("Sigmoid", {root})),
              AllOf(HasSubstr("holds a NaN"), HasSubstr("(Sqrt)")));
  EXPECT_EQ(report.whole_run.outputs[0].culprit, root);
  EXPECT_FALSE(report.whole_run.non_finite_input);
}

TEST_F(VerifyOutputsTest, FailsANaNThatChangesAnOutput) {
  const std::string root = graph.Op("Sqrt", {Input(Values({3}, {4, -1, 9}))});
  EXPECT_THAT(FailureOf(graph.Op("ArgMax", {root})),
              AllOf(HasSubstr("changes it"), HasSubstr("a NaN from")));
}

TEST_F(VerifyOutputsTest, PassesANaNThatIsGuarded) {
  const std::string x = Input(Values({3}, {4, -1, 9}));
  const std::string positive = graph.Op("Greater", {x, graph.Scalar(0)});
  EXPECT_EQ(FailureOf(graph.Op("Where", {positive, graph.Op("Sqrt", {x}), x})), "");
  EXPECT_TRUE(report.first_non_finite);
}

TEST_F(VerifyOutputsTest, FailsAnOverflowWhereAHalfLeavesTheModel) {
  const std::string x = Input(Values({2}, {300, 2}, DType::kF16));
  EXPECT_THAT(FailureOf(graph.Op("Mul", {x, x})), HasSubstr("holds an infinity"));
}

// Both give zeros, where x / |x| is 1.
TEST_F(VerifyOutputsTest, FailsAnOverflowThatLeavesAFiniteOutput) {
  const std::string x = Input(Values({2}, {600, 1e30}));
  const std::string square = graph.Op("Mul", {x, x});
  const std::string rounded =
      Cast(Cast(graph.Op("Min", {square, graph.Scalar(1e6)}), DType::kF16), DType::kF32);
  EXPECT_THAT(FailureOf(graph.Op("Div", {x, graph.Op("Sqrt", {square})})),
              AllOf(HasSubstr("changes it"), HasSubstr("an infinity from"), HasSubstr("(Mul)")));
  input = Values({2}, {600, 2});
  EXPECT_THAT(FailureOf(graph.Op("Div", {x, graph.Op("Sqrt", {rounded})})),
              AllOf(HasSubstr("changes it"), HasSubstr("(Cast)")));
}

TEST_F(VerifyOutputsTest, PassesTheInfinitiesOfMasks) {
  const std::string x = Input(Random({2, 3}));
  const std::string mask =
      graph.Constant(Values({2, 3}, {0, 0, kLowest, kLowest, kLowest, kLowest}));
  const std::string future = graph.Constant(Values({3}, {0, 0, kLowest}));
  EXPECT_EQ(FailureOf(Softmax(graph.Op("Add", {graph.Op("Add", {x, mask}), future}))), "");
  EXPECT_TRUE(report.first_non_finite);
  EXPECT_EQ(FailureOf(Softmax(Cast(graph.Op("Add", {x, future}), DType::kF16))), "");
  EXPECT_EQ(FailureOf(graph.Op("Add", {x, graph.Constant(Values({3}, {0, -kInfinity, 0}))})), "");
}

TEST_F(VerifyOutputsTest, NamesAnInputThatIsNotFinite) {
  const std::string x = Input(Values({3}, {1, -kInfinity, 2}));
  EXPECT_EQ(FailureOf(Softmax(x)), "");
  EXPECT_EQ(report.whole_run.non_finite_input, x);
  input = Values({3}, {1, std::nan(""), 2});
  EXPECT_THAT(Failure(), HasSubstr("a NaN in input '" + x + "'"));
}

TEST_F(VerifyOutputsTest, GivesTheReferenceTheSameRandomNumbers) {
  const std::string x = Input(Random({64}));
  EXPECT_EQ(FailureOf(graph.Op("Add", {x, graph.Op("RandomNormalLike", {x})})), "");
  EXPECT_EQ(report.whole_run.outputs[0].error, 0);
}

TEST_F(VerifyOutputsTest, AllowsForAnOutputThatLeapsAtALastPlace) {
  const std::string sums =
      graph.Op("MatMul", {Input(Random({64, 256})), graph.Constant(Random({256, 64}))});
  EXPECT_EQ(FailureOf(graph.Op("Sin", {graph.Op("Mul", {sums, graph.Scalar(1e3)})})), "");
  EXPECT_GT(report.whole_run.outputs[0].error, 1e-4);
}

TEST_F(VerifyOutputsTest, MeasuresWhatBf16CostsAndStillFindsAFault) {
  const std::string folded = graph.Op("Sqrt", {graph.Constant(Random({64, 1}, 1, 2))});
  const std::string sums =
      graph.Op("MatMul", {Input(Random({64, 256})), graph.Constant(Random({256, 64}))});
  Load(graph.Op("Mul", {sums, folded}),
       {.algorithm = "simd.gemm_bf16", .precision = Precision::kBf16});
  EXPECT_EQ(Failure(), "");
  EXPECT_GT(report.whole_run.outputs[0].error, 1e-3);
  for (const Value& value : model->program().graph.values) {
    if (value.name == folded) value.constant.view().as<float>()[3] *= 1.2F;
  }
  EXPECT_THAT(Failure(), HasSubstr("off from a whole naive run"));
}

}  // namespace
}  // namespace tenon::test
