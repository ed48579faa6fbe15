#include <random>

#include "core/ops/catalog.h"
#include "core/runtime/arena_planner.h"
#include "gmock/gmock.h"
#include "tests/core/runtime/test_runner.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

Tensor Shape(const Doubles& lengths) { return Values({std::ssize(lengths)}, lengths, DType::kI64); }

TEST(ArenaPlanner, LiveBlocksNeverMeet) {
  struct Block {
    size_t offset, size, last_step;
  };
  std::mt19937 random(1);
  ArenaPlanner arena;
  std::vector<Block> live;
  for (size_t step = 0; step < 2000; ++step) {
    arena.BeginStep(step);
    std::erase_if(live, [&](const Block& block) { return block.last_step < step; });
    Block made{0, 1 + random() % 1000, step + random() % 10};
    made.offset = arena.Allocate(made.size, step);
    arena.Extend(made.offset, made.last_step);
    ASSERT_EQ(made.offset % kAlignment, 0);
    for (const Block& block : live) {
      ASSERT_TRUE(made.offset >= block.offset + block.size ||
                  block.offset >= made.offset + made.size);
    }
    live.push_back(made);
  }
  EXPECT_LT(arena.high_water(), 20 * 1024);
}

TEST(Planning, AChainNeedsRoomForTwoTensors) {
  TestGraph graph;
  const Tensor input = Random({1024});
  std::string value = graph.Input(input);
  for (int i = 0; i < 20; ++i) value = graph.Op("Neg", {value});
  const TestRunner runner(graph.Build({value}), Plain());
  EXPECT_EQ(runner.Run({input}), ToDoubles(input.view()));
  EXPECT_EQ(runner->arena_bytes(), 2 * input.view().bytes());
}

TEST(Planning, AViewKeepsItsSourceAlive) {
  TestGraph graph;
  const Tensor input = Values({2, 2}, {1, 2, 3, 4});
  const std::string x = graph.Input(input);
  const std::string view = graph.Op("Transpose", {graph.Op("Neg", {x})});
  const std::string later = graph.Op("Abs", {graph.Op("Mul", {x, graph.Scalar(10)})});
  const TestRunner runner(graph.Build({graph.Op("Add", {view, later})}), Plain());
  EXPECT_EQ(runner.Run({input}), Doubles({9, 17, 28, 36}));
  EXPECT_THAT(runner.Steps(), HasSubstr("Transpose:view"));
}

TEST(Planning, ShapeArithmeticRunsWhilePlanningAndFollowsTheInput) {
  TestGraph graph;
  const std::string x = graph.Input(Random({1, 1, 1}));
  const std::string first = graph.Op("Gather", {graph.Op("Shape", {x}), graph.Integers({0})});
  const std::string target =
      graph.Op("Concat", {first, graph.Integers({-1})}, {{"axis", int64_t{0}}});
  const TestRunner runner(graph.Build({graph.Op("Neg", {graph.Op("Reshape", {x, target})})}),
                          Plain());
  for (const Dims& shape : {Dims{2, 3, 4}, Dims{5, 1, 2}, Dims{5, 1, 2}, Dims{1, 70, 90}}) {
    runner.Run({Random(shape)});
    EXPECT_EQ(runner.Output().shape, Dims({shape[0], shape[1] * shape[2]}));
    EXPECT_EQ(runner.Steps(), "Shape:shape Gather:shape Concat:shape Reshape:view Neg:naive");
  }
  EXPECT_EQ(runner->model().program().stretches.size(), 1);
}

TEST(Planning, AShapeThatIsComputedFromDataStartsAStretch) {
  for (const bool computed : {false, true}) {
    TestGraph graph;
    const Tensor data = Values({6}, {1, 2, 3, 4, 5, 6});
    const std::string x = graph.Op("Neg", {graph.Input(data)});
    std::string shape = graph.Input(Shape({2, 3}));
    if (computed) shape = graph.Op("Abs", {shape});
    const TestRunner runner(
        graph.Build({graph.Op("Transpose", {graph.Op("Reshape", {x, shape})})}));
    EXPECT_EQ(runner->model().program().stretches.size(), computed ? 2 : 1);
    EXPECT_EQ(runner.Run({data, Shape({2, 3})}), Doubles({-1, -4, -2, -5, -3, -6}));
    EXPECT_EQ(runner.Run({data, Shape({3, 2})}), Doubles({-1, -3, -5, -2, -4, -6}));
    EXPECT_THAT(runner.TryRun({data, Shape({4, 2})}).message(), HasSubstr("(Reshape)"));
    EXPECT_EQ(runner.Run({data, Shape({3, 2})}), Doubles({-1, -3, -5, -2, -4, -6}));
  }
}

TEST(Planning, NonZeroEndsAStretchAndLiveValuesSurviveTheArenaMoving) {
  TestGraph graph;
  const std::string x = graph.Op("Neg", {graph.Input(Random({4}))});
  const std::string found = graph.Op("NonZero", {x});
  const std::string picked = graph.Op("Gather", {x, found});
  const std::string large = graph.Op("Tile", {picked, graph.Integers({5000, 1})});
  const std::string most = graph.Op("ReduceMax", {large, graph.Integers({0})});
  const TestRunner runner(
      graph.Build({graph.Op("Add", {most, graph.Op("ReduceMin", {x})}), found}));
  EXPECT_EQ(runner.Run({Values({4}, {0, 0, 0, 0})}), Doubles());
  EXPECT_EQ(runner.Output(1).shape, Dims({1, 0}));
  EXPECT_EQ(runner.Run({Values({4}, {0, 7, 0, 0})}), Doubles({-14}));
  EXPECT_EQ(runner.Run({Values({4}, {2, 0, 0, 0})}), Doubles({-4}));
  EXPECT_EQ(runner.Run({Values({4}, {1, 0, 3, 4})}), Doubles({-5, -7, -8}));
  EXPECT_EQ(ToDoubles(runner.Output(1)), Doubles({0, 2, 3}));
}

TEST(Planning, ADestinationIsCopiedOnlyIfItIsStillNeeded) {
  for (const bool needed : {false, true}) {
    TestGraph graph;
    const Tensor input = Values({2}, {1, 2});
    const std::string x = graph.Input(input);
    const std::string destination = graph.Op("Neg", {x});
    const std::string updated = graph.Op("AddUpdate", {destination, graph.Scalar(10)});
    const TestRunner runner(graph.Build({graph.Op("Mul", {updated, needed ? destination : x})}),
                            Plain());
    EXPECT_EQ(runner.Run({input}), needed ? Doubles({-9, -16}) : Doubles({9, 16}));
    EXPECT_EQ(runner->Report(1).copied_bytes, needed ? 8 : 0);
  }
}

TEST(Planning, AFusedStepFallsBackOnShapesThatItRefuses) {
  // A stand-in for a fusion: this Softmax refuses rank 1, where its "original" runs instead.
  TestGraph builder;
  Graph graph =
      builder.Build({builder.Op("Abs", {builder.Op("Neg", {builder.Input(Random({1}))})})});
  const std::vector<Attribute> axis = {{"axis", int64_t{1}}};
  graph.nodes = {{.name = "fused",
                  .op = Must(MakeOperator("Softmax", axis)),
                  .inputs = graph.nodes[0].inputs,
                  .outputs = graph.nodes[1].outputs,
                  .replaced = graph.nodes,
                  .falls_back = true}};
  const TestRunner runner(graph, {.passes = false});
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(runner.Run({Values({1, 2}, {3, 3})}), Doubles({0.5, 0.5}));
    EXPECT_EQ(runner->step_count(), 1);
    EXPECT_EQ(runner.Run({Values({2}, {3, -4})}), Doubles({3, 4}));
    EXPECT_EQ(runner->step_count(), 2);
  }
}

TEST(Planning, ConvolutionsStayChannelsLast) {
  TestGraph graph;
  const Tensor input = Random({2, 3, 12, 12});
  const std::vector<Attribute> same = {{"pads", Ints{1, 1, 1, 1}}};
  std::string x =
      graph.Op("Conv", {graph.Input(input), graph.Constant(Random({16, 3, 3, 3}))}, same);
  x = graph.Op("MaxPool", {x}, {{"kernel_shape", Ints{2, 2}}});
  x = graph.Op("Add", {x, graph.Op("Conv", {x, graph.Constant(Random({16, 16, 3, 3}))}, same)});
  x = graph.Op("Concat", {graph.Op("Sigmoid", {x}), x}, {{"axis", int64_t{1}}});
  x = graph.Op("Conv", {x, graph.Constant(Random({4, 32, 1, 1}))});
  const TestRunner runner(graph.Build({graph.Op("GlobalAveragePool", {x})}));
  runner.Run({input});
  EXPECT_THAT(runner.Steps(), testing::Not(HasSubstr("naive")));
  for (size_t i = 1; i < runner->step_count(); ++i) {
    EXPECT_EQ(runner->Report(i).copied_bytes, 0) << runner->Report(i).op;
  }
}

}  // namespace
}  // namespace tenon::test
