// What a new shape plans again, and what it keeps or shares.
#include <algorithm>
#include <memory>
#include <set>

#include "core/ops/schema/user_op.h"
#include "gmock/gmock.h"
#include "tests/core/runtime/test_runner.h"

namespace tenon::test {
namespace {

class CountingCopy : public UserOp {
 public:
  CountingCopy() : UserOp("Copy", {}, 0) {}

  absl::Status Infer(const Operator& /*op*/, std::span<const View> inputs,
                     std::span<View> outputs) const override {
    ++inferences;
    outputs[0] = {Layout::Dense(inputs[0].dtype, inputs[0].shape)};
    return absl::OkStatus();
  }
  absl::Status Run(const Operator& /*op*/, std::span<const View> inputs,
                   std::span<View> outputs) const override {
    CopyElements(inputs[0], outputs[0]);
    return absl::OkStatus();
  }

  mutable int inferences = 0;
};

struct OperationCounter : StepObserver {
  absl::Status Before(const PlannedStep& step) override {
    operations.insert(&step.operation());
    return absl::OkStatus();
  }

  std::set<const Operation*> operations;
};

// Expects the results of a new Runner on the naive kernels, and counts the Operations in use.
size_t RunAndCount(const TestRunner& runner, const Graph& graph,
                   const std::vector<Tensor>& inputs) {
  OperationCounter counter;
  Must(runner->Run(runner.Named(inputs), {}, &counter));
  const Doubles expected = TestRunner(graph, Plain()).Run(inputs);
  EXPECT_THAT(ToDoubles(runner.Output()), testing::Pointwise(testing::DoubleNear(1e-5), expected));
  return counter.operations.size();
}

TEST(Replanning, AStepThatTheChangeDoesNotReachIsKept) {
  TestGraph g;
  const auto copy = std::make_shared<CountingCopy>();
  const std::string varying = g.Op("Neg", {g.Input(Random({1}))});
  Must(g.builder().AddNode("", Must(Operator::Create(copy, {})), Names{g.Input(Random({1}))},
                           Names{"copy"}));
  const TestRunner runner(g.Build({g.Op("Add", {varying, "copy"})}));
  EXPECT_EQ(runner.Run({Values({1}, {1}), Values({1}, {10})}), Doubles({9}));
  // The copy moves in the arena, behind a longer tensor.
  EXPECT_EQ(runner.Run({Values({100}, Doubles(100, 2)), Values({1}, {20})}), Doubles(100, 18));
  EXPECT_EQ(copy->inferences, 1);
  EXPECT_EQ(runner.Run({Values({1}, {1}), Values({2}, {3, 4})}), Doubles({2, 3}));
  EXPECT_EQ(copy->inferences, 2);
}

TEST(Replanning, LayersShareTheirPlanButNotTheirWeights) {
  TestGraph g;
  std::string x = g.Input(Random({1, 8}));
  for (int layer = 0; layer < 4; ++layer) {
    x = g.Op("MatMul", {x, g.Constant(Random({8, 8}, -0.5, 0.5))});
    x = g.Op("Sub", {g.Op("Softmax", {x}), g.Constant(Random({8}))});
  }
  const Graph graph = g.Build({g.Op("LogSoftmax", {x})});
  const TestRunner runner(graph);
  RunAndCount(runner, graph, {Random({3, 8})});
  for (const int64_t rows : {40, 0, 1, 7}) {
    EXPECT_EQ(RunAndCount(runner, graph, {Random({rows, 8})}), 4);
  }
}

TEST(Replanning, AlikeStepsPartWhenTheirShapesOrShapingValuesDo) {
  TestGraph g;
  Names parts;
  for (int i = 0; i < 2; ++i) {
    const std::string data = g.Op("Neg", {g.Input(Random({1}))});
    parts.push_back(g.Op("Tile", {data, g.Input(Values({1}, {1}, DType::kI64))}));
  }
  const Graph graph = g.Build({g.Op("Concat", parts, {{"axis", int64_t{0}}})});
  const TestRunner runner(graph, {.passes = false});
  const auto count = [&](int64_t first, double first_repeats, int64_t second, double repeats) {
    return RunAndCount(runner, graph,
                       {Random({first}), Values({1}, {first_repeats}, DType::kI64),
                        Random({second}), Values({1}, {repeats}, DType::kI64)});
  };
  EXPECT_EQ(count(3, 2, 3, 2), 3);
  EXPECT_EQ(count(3, 4, 3, 2), 4);
  EXPECT_EQ(count(5, 2, 3, 2), 5);
  EXPECT_EQ(count(6, 3, 6, 3), 3);
  EXPECT_EQ(count(6, 3, 6, 1), 4);
}

}  // namespace
}  // namespace tenon::test
