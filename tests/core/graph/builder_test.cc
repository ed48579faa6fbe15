#include "core/graph/ir/builder.h"

#include <string>
#include <utility>

#include "core/ops/catalog.h"
#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

class BuilderTest : public testing::Test {
 protected:
  BuilderTest() { Must(builder.AddInput({.name = "x", .dtype = DType::kF32})); }

  absl::Status Add(std::string_view op, const Names& inputs, const Names& outputs) {
    return builder.AddNode("", Must(MakeOperator(op)), inputs, outputs);
  }

  absl::StatusOr<Graph> Build(const std::string& output) {
    GraphBuilder copy = builder;
    Must(copy.AddOutput({.name = output}));
    return std::move(copy).Build();
  }

  GraphBuilder builder;
};

TEST_F(BuilderTest, KeepsAnOrderThatWorks) {
  Must(Add("Relu", {"x"}, {"a"}));
  Must(Add("Exp", {"x"}, {"b"}));
  Must(Add("Add", {"b", "a"}, {"c"}));
  EXPECT_EQ(Labels(Must(Build("c"))), "Relu Exp Add");
}

TEST_F(BuilderTest, SortsALongChainGivenBackwards) {
  constexpr int kLength = 200000;
  for (int i = kLength; i > 0; --i) Must(Add("Identity", {absl::StrCat(i - 1)}, {absl::StrCat(i)}));
  Must(Add("Relu", {"x"}, {"0"}));
  Graph graph = Must(Build(absl::StrCat(kLength)));
  for (int i = 0; i <= kLength; ++i) ASSERT_EQ(graph.nodes[i].name, absl::StrCat(i));
  EXPECT_EQ(Labels(Optimized(std::move(graph))), "Relu");
}

TEST_F(BuilderTest, NamesANodeThatIsOnTheCycle) {
  Must(Add("Relu", {"a"}, {"after"}));
  Must(Add("Add", {"x", "b"}, {"a"}));
  Must(Add("Exp", {"a"}, {"b"}));
  ExpectInvalid(Build("after").status(), "node 'b' (Exp) is on a cycle");
}

TEST_F(BuilderTest, RefusesWhatIsUndefined) {
  ExpectInvalid(GraphBuilder(builder).Build().status(), "no outputs");
  ExpectInvalid(Build("y").status(), "output 'y' is not defined");
  Must(Add("Relu", {"z"}, {"y"}));
  ExpectInvalid(Build("y").status(), "node 'y' (Relu): its input 'z' is not defined");
}

TEST_F(BuilderTest, AFailedAddChangesNothing) {
  ExpectInvalid(Add("Relu", {"new"}, {"x"}), "node 'x' (Relu): value 'x' is defined twice");
  ExpectInvalid(Add("Dropout", {"new"}, {"y", "y"}), "value 'y' is defined twice");
  ExpectInvalid(Add("Add", {"new"}, {"y"}), "expected 2 inputs");
  ExpectInvalid(Add("Add", {"new", ""}, {"y"}), "is missing");
  ExpectInvalid(builder.AddConstant("x", Random({1})), "defined twice");
  ExpectInvalid(builder.AddConstant("c", Tensor()), "must be a dense tensor");
  ExpectInvalid(builder.AddInput({.name = ""}), "needs a name");
  ExpectInvalid(builder.AddInput({.name = "y", .shape = Dims{-2}}), "input 'y'");
  EXPECT_EQ(builder.draft().values.size(), 1U);
  EXPECT_EQ(builder.draft().inputs.size(), 1U);
  EXPECT_TRUE(builder.draft().nodes.empty());
}

TEST_F(BuilderTest, TakesAbsentOperands) {
  Must(builder.AddConstant("max", Values({}, {1})));
  Must(Add("Clip", {"x", "", "max"}, {"a"}));
  Must(Add("Dropout", {"a", ""}, {"b", ""}));
  const Graph graph = Must(Build("b"));
  EXPECT_EQ(graph.nodes[0].inputs[1], kNoValue);
  EXPECT_EQ(graph.nodes[1].inputs.size(), 1U);
  EXPECT_EQ(graph.nodes[1].outputs.size(), 1U);
}

TEST_F(BuilderTest, GoesOnFromAGraph) {
  Must(Add("Relu", {"x"}, {"a"}));
  builder = GraphBuilder(Must(Build("a")));
  ExpectInvalid(Add("Exp", {"x"}, {"a"}), "defined twice");
  Must(Add("Exp", {"a"}, {"b"}));
  EXPECT_EQ(Labels(Must(Build("b"))), "Relu Exp");
}

}  // namespace
}  // namespace tenon::test
