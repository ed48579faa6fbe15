// Steps that write straight into their parts of a Concat's result.
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/core/runtime/test_runner.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class ConcatParts : public testing::Test {
 protected:
  std::string Conv(const std::string& input, int64_t from, int64_t to, int64_t side = 1,
                   int64_t groups = 1) {
    return g.Op("Conv", {input, g.Constant(Random({to, from / groups, side, side}, -0.1, 0.1))},
                {{"pads", Ints(4, side / 2)}, {"group", groups}});
  }
  std::string Concat(const Names& parts, int64_t axis = 1) {
    return g.Op("Concat", parts, {{"axis", axis}});
  }

  // Checks the answers for several shapes, and gives the steps.
  std::string Steps(const std::string& last) {
    const Graph graph = g.Build({g.Op("Softmax", {last}, {{"axis", int64_t{1}}})});
    const TestRunner runner(graph);
    const TestRunner plain(graph, Plain());
    copied_bytes = 0;
    for (const Dims& shape :
         {Dims{1, 16, 1, 1}, Dims{3, 16, 5, 7}, Dims{0, 16, 4, 4}, Dims{2, 16, 18, 14}}) {
      const Tensor input = Random(shape);
      EXPECT_THAT(runner.Run({input}),
                  testing::Pointwise(testing::DoubleNear(1e-5), plain.Run({input})));
    }
    for (size_t i = 1; i < runner->step_count(); ++i)
      copied_bytes += runner->Report(i).copied_bytes;
    return runner.Steps();
  }

  TestGraph g;
  std::string input = g.Input(Random({1, 16, 4, 4}), {Port::kFree, 16, Port::kFree, Port::kFree});
  std::string x = Conv(input, 16, 32);
  size_t copied_bytes = 0;  // By the steps after the first.
};

TEST_F(ConcatParts, EveryKindOfProducerWritesItsPart) {
  const std::string steps =
      Steps(Concat({Conv(x, 32, 21), Conv(x, 32, 35, 3), Conv(x, 32, 32, 3, 32),
                    Conv(x, 32, 34, 3, 2), g.Op("Tanh", {x})}));
  EXPECT_THAT(steps, testing::AllOf(HasSubstr("winograd"), HasSubstr("depthwise"),
                                    HasSubstr("Concat:view")));
  EXPECT_EQ(copied_bytes, 0);
}

TEST_F(ConcatParts, AProducerThatNeedsItsOwnStridesIsCopiedOnce) {
  const std::string pool =
      g.Op("MaxPool", {x}, {{"kernel_shape", Ints{3, 3}}, {"pads", Ints(4, 1)}});
  const std::string sum = g.Op("Add", {Conv(x, 32, 32, 3), x});
  EXPECT_THAT(Steps(Concat({pool, sum, Conv(x, 32, 3, 3)})), HasSubstr("Concat:view"));
}

TEST_F(ConcatParts, APartMayFeedItsNeighbours) {
  const std::string second = Conv(x, 32, 19);
  EXPECT_THAT(Steps(Concat({x, second, Conv(second, 19, 19, 3, 19)})), HasSubstr("Concat:view"));
  EXPECT_EQ(copied_bytes, 0);
}

TEST_F(ConcatParts, EachConcatOfADenseBlockIsAViewOfTheLast) {
  Names features = {x};
  for (int64_t channels = 32; channels < 80; channels += 16)
    features.push_back(Conv(g.Op("Relu", {Concat(features)}), channels, 16, 3));
  EXPECT_THAT(Steps(Concat(features)), Not(HasSubstr("simd.concat")));
}

TEST_F(ConcatParts, ConcatsNest) {
  const std::string inner = Concat({Conv(x, 32, 17), Conv(x, 32, 18)});
  EXPECT_THAT(Steps(Concat({Conv(x, 32, 19), inner})), Not(HasSubstr("simd.concat")));
  // This inner one must copy, which it does into its own part.
  const std::string steps = Steps(Concat({Conv(x, 32, 19), Concat({input, Conv(x, 32, 18)})}));
  EXPECT_THAT(steps, HasSubstr("Concat:simd.concat Concat:view"));
}

TEST_F(ConcatParts, OtherConcatsCopy) {
  const std::string a = Conv(x, 32, 16);
  const std::string b = Conv(x, 32, 16);
  EXPECT_THAT(Steps(Concat({a, a})), HasSubstr("Concat:simd.concat"));
  EXPECT_THAT(Steps(Concat({a, input})), HasSubstr("Concat:simd.concat"));
  EXPECT_THAT(Steps(Concat({a, b}, 2)), HasSubstr("Concat:simd.concat"));
  EXPECT_THAT(Steps(g.Op("Sub", {Concat({a, b}), Concat({b, a})})),
              HasSubstr("Concat:simd.concat Concat:view"));
}

TEST_F(ConcatParts, PartsThatDoNotFitAreAnError) {
  const std::string other = g.Input(Random({1, 4, 2, 2}), {1, 4, Port::kFree, Port::kFree});
  const TestRunner runner(g.Build({g.Op("Neg", {Concat({x, g.Op("Abs", {other})})})}));
  ExpectInvalid(runner.TryRun({Random({1, 16, 2, 2}), Random({1, 4, 9, 9})}), "(Concat)");
  EXPECT_EQ(runner.Run({Random({1, 16, 9, 9}), Random({1, 4, 9, 9})}).size(), 36 * 81);
  EXPECT_THAT(runner.Steps(), HasSubstr("Concat:view"));
}

}  // namespace
}  // namespace tenon::test
