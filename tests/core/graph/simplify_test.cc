// The passes that remove nodes: constant folding, identities and dead nodes.
#include <algorithm>
#include <cstdint>
#include <string>

#include "core/graph/passes/optimize.h"
#include "core/ops/catalog.h"
#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

int64_t CountConstants(const Graph& graph) {
  return std::ranges::count_if(graph.values, &Tensor::present, &Value::constant);
}

TEST(FoldConstants, FoldsAChainAndKeepsOnlyItsResult) {
  TestGraph g;
  const std::string sum = g.Op("Add", {g.Constant(Random({3, 2})), g.Scalar(1)});
  const std::string y = g.Op("Mul", {g.Input(Random({2, 3})), g.Op("Transpose", {sum})});
  g.Expect({y}, "Mul");
  EXPECT_EQ(CountConstants(Optimized(g.Build({y}))), 1);
  g.Expect({y, sum}, "Mul");
}

TEST(FoldConstants, FoldsShapesOnlyIfTheyAreFixed) {
  for (const bool fixed : {true, false}) {
    TestGraph g;
    const std::string x = g.Op("Transpose", {g.Input(Random({2, 3, 4}), fixed)});
    g.Expect({g.Op("Shape", {x}), g.Op("Size", {x})}, fixed ? "" : "Transpose Shape Size");
  }
}

TEST(FoldConstants, LeavesAShapeThatDependsOnData) {
  TestGraph g;
  const std::string x = g.Input(Values({4}, {0, 1, 0, 2}), /*fixed=*/true);
  g.Expect({g.Op("Shape", {g.Op("NonZero", {x})})}, "NonZero Shape");
}

TEST(FoldConstants, LeavesWhatWouldFillMemory) {
  TestGraph g;
  const std::string huge = g.Op("Expand", {g.Scalar(1), g.Integers({1e6, 1e6})});
  EXPECT_EQ(Labels(Optimized(g.Build({huge}))), "Expand");

  // Any one of these would fit.
  const Names large = {g.Op("Expand", {g.Scalar(1), g.Integers({2.5e6})}),
                       g.Op("Expand", {g.Scalar(2), g.Integers({2.5e6})})};
  EXPECT_EQ(Labels(Optimized(g.Build(large))), "Expand");
}

TEST(FoldConstants, LeavesANodeThatFails) {
  TestGraph g;
  const Graph graph = g.Build({g.Op("Gather", {g.Constant(Random({3})), g.Integers({7})})});
  EXPECT_EQ(Labels(Optimized(graph)), "Gather");
  ExpectInvalid(RunGraph(graph, {}, /*passes=*/true).status(), "(Gather)");
}

TEST(RemoveIdentities, ReachesThroughToOutputs) {
  TestGraph g;
  const std::string x = g.Input(Random({5}));
  const std::string same = g.Op("Dropout", {g.Op("Identity", {x})});
  const std::string relu = g.Op("Relu", {same});
  g.Expect({same, relu, g.Op("Identity", {relu})}, "Relu");
}

TEST(RemoveIdentities, LeavesADropoutThatMayMatter) {
  TestGraph g;
  const std::string x = g.Input(Random({5}));
  Must(g.builder().AddNode("", Must(MakeOperator("Dropout")), Names{x}, Names{"y", "mask"}));
  g.Expect({"y"}, "");
  g.Expect({"y", "mask"}, "Dropout");
  const Tensor no = Values({}, {0}, DType::kBool);
  g.Expect({g.Op("Dropout", {x, "", g.Constant(no)})}, "");
  g.Expect({g.Op("Dropout", {x, "", g.Input(no)})}, "Dropout");
}

TEST(SimplifyReshapes, KeepsOnlyLengthsThatStayInTheirPlace) {
  TestGraph g;
  const std::string x = g.Input(Random({2, 3, 4}));
  const auto reshaped = [&](const std::string& source, double axis) {
    const std::string length =
        g.Op("Gather", {g.Op("Shape", {source}), g.Constant(Values({}, {axis}, DType::kI64))});
    const Names parts = {g.Op("Unsqueeze", {length, g.Integers({0})}), g.Integers({-1})};
    return g.Op("Reshape", {x, g.Op("Concat", parts, {{"axis", int64_t{0}}})});
  };
  g.Expect({reshaped(x, 0)}, "Reshape");
  g.Expect({reshaped(x, 1)}, "Shape Gather Unsqueeze Concat Reshape");
  g.Expect({reshaped(g.Input(Random({6})), 0)}, "Shape Gather Unsqueeze Concat Reshape");
}

TEST(RemoveDeadNodes, TakesTheirConstantsToo) {
  TestGraph g;
  const std::string x = g.Input(Random({5}));
  g.Constant(Random({2}));
  g.Op("Exp", {g.Op("Add", {x, g.Scalar(1)})});
  const Graph graph = Optimized(g.Build({g.Op("Relu", {x})}));
  EXPECT_EQ(Labels(graph), "Relu");
  EXPECT_EQ(CountConstants(graph), 0);
}

TEST(Optimize, RefusesAGraphThatCannotRun) {
  TestGraph g;
  Must(g.builder().AddUnsupportedNode("", "Odd", "Odd is unknown", {}, Names{"y"}));
  Graph graph = g.Build({"y"});
  const auto evaluate = [](const auto&...) { return std::vector<Tensor>(); };
  ExpectError(Optimize(graph, {Heap()}, evaluate), absl::StatusCode::kUnimplemented,
              "Odd is unknown (1 node, 'y')");
}

}  // namespace
}  // namespace tenon::test
