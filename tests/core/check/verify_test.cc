#include "core/check/verify.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/ops/catalog.h"
#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

class VerifyTest : public testing::Test {
 protected:
  absl::StatusOr<VerifyReport> Run(const Graph& graph, const Tensor& input,
                                   const ModelOptions& options = {.keep_weights = true}) {
    runner = Must(
        Runner::Create(Must(Model::Create(Must(Context::Create({.threads = 2})), graph, options))));
    const NamedView named{graph.inputs[0].name, input.view()};
    steps.clear();
    return Verify(*runner, {&named, 1}, [&](const VerifiedStep& step) {
      absl::StrAppend(&steps, step.step.op, ":", step.step.algorithm, step.passed() ? " " : "! ");
      return step.index != cancel_at;
    });
  }

  // Conv, Relu, a view, and Softmax.
  static Graph Network(const Tensor& input) {
    const DType dtype = input.view().dtype;
    TestGraph graph;
    const std::string conv =
        graph.Op("Conv", {graph.Input(input), graph.Constant(Random({8, 4, 3, 3}, -1, 1, dtype))});
    const std::string turned = graph.Op("Transpose", {graph.Op("Relu", {conv})});
    return graph.Build({graph.Op("Softmax", {turned})});
  }

  const Tensor image = Random({2, 4, 9, 9});
  std::unique_ptr<Runner> runner;
  std::string steps;
  size_t cancel_at = SIZE_MAX;
};

TEST_F(VerifyTest, PassesFusedStepsAndViews) {
  const VerifyReport report = Must(Run(Network(image), image));
  EXPECT_EQ(report.step_count, 3);
  EXPECT_EQ(report.failed_count, 0);
  EXPECT_FALSE(report.first_non_finite);
  EXPECT_THAT(steps, HasSubstr("Conv+Relu:"));
  EXPECT_THAT(steps, testing::Not(HasSubstr("Conv+Relu:naive")));
  EXPECT_THAT(steps, HasSubstr("Transpose:view"));
}

TEST_F(VerifyTest, NamesAWrongFusionAndNoStepAfterIt) {
  Graph graph = Optimized(Network(image), /*keep_originals=*/true);
  Node& fused = graph.nodes[0];
  ASSERT_EQ(fused.Label(), "Conv+Relu");
  const ModelOptions as_is = {.passes = false, .keep_weights = true};
  EXPECT_EQ(Must(Run(graph, image, as_is)).failed_count, 0);

  fused.replaced[1].op = Must(MakeOperator("LeakyRelu"));
  const VerifyReport report = Must(Run(graph, image, as_is));
  ASSERT_EQ(report.failed_count, 1);
  EXPECT_EQ(report.first_failed->step.node, fused.name);
  EXPECT_THAT(report.first_failed->failure, HasSubstr(fused.Describe()));
  EXPECT_THAT(report.first_failed->failure, HasSubstr("the largest error"));
}

// The bias cancels most of each product, so rounding the product first would lose many places.
TEST_F(VerifyTest, PassesAFusedHalfFloatStep) {
  for (const DType dtype : {DType::kF16, DType::kBF16}) {
    const Tensor rows = Random({5, 64}, 0.99, 1.01, dtype);
    TestGraph graph;
    const std::string product =
        graph.Op("MatMul", {graph.Input(rows), graph.Constant(Random({64, 3}, 0.99, 1.01, dtype))});
    const std::string sum =
        graph.Op("Add", {product, graph.Constant(Values({3}, {-64, -64, -64}, dtype))});
    const VerifyReport report = Must(Run(graph.Build({sum}), rows));
    EXPECT_EQ(report.failed_count, 0);
    EXPECT_EQ(report.whole_run.outputs[0].failure, "");
    EXPECT_THAT(steps, HasSubstr("MatMul+Add:"));
  }
}

TEST_F(VerifyTest, FollowsInPlaceShapeOnlyAndDataDependentSteps) {
  TestGraph graph;
  const std::string x = graph.Input(image);
  const std::string updated = graph.Op("AddUpdate", {graph.Op("Neg", {x}), x}, {{"alpha", 3.0F}});
  const std::string same =
      graph.Op("Reshape", {graph.Op("Relu", {updated}), graph.Op("Shape", {x})});
  EXPECT_EQ(Must(Run(graph.Build({graph.Op("NonZero", {same})}), image)).failed_count, 0) << steps;
  for (const char* step : {"AddUpdate:", "Shape:shape", "NonZero:"})
    EXPECT_THAT(steps, HasSubstr(step));
}

TEST_F(VerifyTest, NamesTheFirstNodeToMakeANonFiniteValue) {
  TestGraph graph;
  const std::string log = graph.Op("Log", {graph.Op("Neg", {graph.Input(image)})});
  const std::string conv = graph.Op("Conv", {log, graph.Constant(Random({3, 4, 1, 1}))});
  const VerifyReport report = Must(Run(graph.Build({graph.Op("Relu", {conv})}), image));
  EXPECT_EQ(report.failed_count, 0);
  ASSERT_TRUE(report.first_non_finite);
  EXPECT_EQ(report.first_non_finite->step.node, log);
}

TEST_F(VerifyTest, NeedsWeightsAndCanBeCancelled) {
  ExpectInvalid(Run(Network(image), image, {}).status(), "keep_weights");
  cancel_at = 0;
  ExpectError(Run(Network(image), image).status(), absl::StatusCode::kCancelled, "cancelled");
}

}  // namespace
}  // namespace tenon::test
