// Elementwise programs that join a sum or a normalisation, and GroupNormalization as it is
// exported.
#include <cstdint>
#include <string>

#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

TEST(SumFusion, TakesTheProgramBeforeIt) {
  TestGraph g;
  const std::string x = g.Input(Random({2, 5, 40}));
  const std::string mask = g.Input(Random({2, 5, 1}));
  const std::string squares = g.Op("Pow", {g.Op("Sub", {x, mask}), g.Scalar(2)});
  g.Expect({g.Op("ReduceMean", {squares, g.Integers({-1})})}, "{Sub+Pow+ReduceMean}");
  g.Expect(
      {g.Op("ReduceSum", {g.Op("Mul", {mask, x}), g.Integers({1})}, {{"keepdims", int64_t{0}}})},
      "{Mul+ReduceSum}");
  g.Expect({g.Op("ReduceSum", {g.Op("Abs", {x})})}, "{Abs+ReduceSum}");
  g.Expect({g.Op("ReduceSum", {squares}), squares}, "{Sub+Pow} ReduceSum");
  g.Expect({g.Op("ReduceSum", {squares}, {{"noop_with_empty_axes", int64_t{1}}})},
           "{Sub+Pow} ReduceSum");
  g.Expect({g.Op("ReduceMax", {squares})}, "{Sub+Pow} ReduceMax");
}

struct Spelling {
  Doubles grouping = {0, 3, -1};
  double group_scale = 1;
  Dims weights = {6, 1, 1};
};

std::string GroupNorm(TestGraph& g, const std::string& x, const Spelling& how = {}) {
  const std::string groups =
      g.Op("InstanceNormalization", {g.Op("Reshape", {x, g.Integers(how.grouping)}),
                                     g.Constant(Values({3}, Doubles(3, how.group_scale))),
                                     g.Constant(Values({3}, {0, 0, 0}))});
  const std::string scaled =
      g.Op("Mul", {g.Op("Reshape", {groups, g.Op("Shape", {x})}), g.Constant(Random(how.weights))});
  return g.Op("Add", {scaled, g.Constant(Random(how.weights))});
}

TEST(GroupNormalizationFusion, FindsItWithItsActivation) {
  TestGraph g;
  const std::string x = g.Input(Random({2, 6, 6, 6}), /*fixed=*/true);
  const std::string y = GroupNorm(g, x);
  g.Expect({y}, "Reshape+InstanceNormalization+Reshape+Mul+Add");
  g.Expect({GroupNorm(g, x, {.grouping = {2, 3, 72}})},
           "Reshape+InstanceNormalization+Reshape+Mul+Add");
  g.Expect({g.Op("Mul", {y, g.Op("Sigmoid", {y})})},
           "{Reshape+InstanceNormalization+Reshape+Mul+Add+Sigmoid+Mul}");
  g.Expect({g.Op("Mul", {y, x})}, "Reshape+InstanceNormalization+Reshape+Mul+Add Mul");
}

TEST(GroupNormalizationFusion, LeavesLookalikes) {
  TestGraph g;
  const std::string x = g.Input(Random({2, 6, 6, 6}), /*fixed=*/true);
  for (const Spelling& how :
       {Spelling{.grouping = {1, 3, -1}}, Spelling{.group_scale = 2}, Spelling{.weights = {6}}})
    g.Expect({GroupNorm(g, x, how)}, "Reshape InstanceNormalization Reshape {Mul+Add}");
}

TEST(GroupNormalizationFusion, FallsBackWhereTheWeightsMissTheChannels) {
  for (const Dims& weights : {Dims{6, 1, 1}, Dims{6, 1}}) {
    TestGraph g;
    g.Expect({GroupNorm(g, g.Input(Random({2, 6, 6, 6})), {.weights = weights})},
             "Reshape+InstanceNormalization+Shape+Reshape+Mul+Add");
  }
}

TEST(GroupNormalizationFusion, AnInstanceNormalizationTakesAnActivationToo) {
  TestGraph g;
  const std::string y =
      g.Op("InstanceNormalization",
           {g.Input(Random({2, 3, 50})), g.Constant(Random({3})), g.Constant(Random({3}))});
  g.Expect({g.Op("Relu", {y})}, "{InstanceNormalization+Relu}");
  g.Expect({g.Op("Relu", {y}), y}, "InstanceNormalization Relu");
}

}  // namespace
}  // namespace tenon::test
