// Each of XNNPACK's quirks that the adapter works around or steps aside from.
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

Operator Pool(std::string_view name, int64_t kernel, int64_t stride, int64_t pad,
              int64_t ceil_mode = 0) {
  return Op(name, {{"kernel_shape", Ints{kernel, kernel}},
                   {"strides", Ints{stride, stride}},
                   {"pads", Ints(4, pad)},
                   {"ceil_mode", ceil_mode}});
}

class XnnpackConvTest : public testing::TestWithParam<const char*> {
 protected:
  static void Check(const CheckCase& spec) { ExpectMatchesNaive(GetParam(), spec); }
};

TEST_P(XnnpackConvTest, ServesEveryKindOfFilter) {
  for (const int64_t kernel : {1, 3, 7}) {
    for (const auto [groups, inputs, outputs] :
         {std::array<int64_t, 3>{1, 5, 37}, {1, 1, 1}, {19, 1, 1}, {3, 1, 2}, {2, 3, 17}}) {
      CheckInput input = ChannelsLast({2, groups * inputs, 9, 8});
      input.batched = true;
      Check({.op = Op("FusedConv", {{"group", groups}, {"min", -0.5F}, {"max", 2.0F}}),
             .inputs = {input, Weights({groups * outputs, inputs, kernel, kernel}),
                        Weights({groups * outputs})}});
    }
  }
}

TEST_P(XnnpackConvTest, FollowsPadsThatChangeWithTheShape) {
  for (const int64_t groups : {1, 4}) {
    for (const char* mode : {"SAME_UPPER", "SAME_LOWER"}) {
      Check({.op = Op("Conv", {{"group", groups}, {"auto_pad", mode}, {"strides", Ints{2, 3}}}),
             .inputs = {F32({1, 4, 8, 9}), Weights({4, 4 / groups, 3, 3})},
             .other_shapes = {{2, 4, 7, 10}, {4, 4 / groups, 3, 3}}});
    }
  }
}

TEST_P(XnnpackConvTest, TakesAnInputSmallerThanTheKernel) {
  for (const int64_t height : {0, 1, 2}) {
    Check({.op = Op("Conv", {{"pads", Ints{3, 2, 2, 2}}}),
           .inputs = {F32({2, 3, height, 1}), Weights({4, 3, 5, 5}), Weights({4})}});
  }
}

TEST_P(XnnpackConvTest, TakesOneAxis) {
  Check({.op = Op("Conv", {{"pads", Ints{1, 4}}, {"dilations", Ints{2}}, {"strides", Ints{2}}}),
         .inputs = {F32({2, 3, 21}), Weights({5, 3, 4})}});
}

TEST_P(XnnpackConvTest, LetsTheUpperBoundWin) {
  Check({.op = Op("FusedConv", {{"min", 2.0F}, {"max", 1.0F}}),
         .inputs = {F32({1, 2, 3, 3}), Weights({2, 2, 1, 1})}});
}

TEST_P(XnnpackConvTest, SplitsLargeWeightsIntoBlocksOfColumns) {
  Check({.op = Op("Conv"), .inputs = {F32({2, 1024, 4, 5}), Weights({100, 1024, 3, 3})}});
}

INSTANTIATE_TEST_SUITE_P(All, XnnpackConvTest,
                         testing::Values("xnnpack.conv", "xnnpack.conv_transient",
                                         "xnnpack.conv_unfolded"));

TEST(XnnpackDeconvTest, TakesOutputsSmallerThanTheStrideAndInputsWithoutPixels) {
  ExpectMatchesNaive("xnnpack.deconv",
                     {.op = Op("ConvTranspose", {{"strides", Ints{3, 3}}, {"pads", Ints(4, 1)}}),
                      .inputs = {F32({2, 3, 1, 1}), Weights({3, 5, 3, 3}), Weights({5})}});
  ExpectMatchesNaive("xnnpack.deconv",
                     {.op = Op("ConvTranspose"),
                      .inputs = {F32({2, 3, 0, 2}), Weights({3, 5, 3, 3}), Weights({5})}});
}

TEST(XnnpackDeconvTest, SplitsLongRowsIntoSpans) {
  ExpectMatchesNaive("xnnpack.deconv",
                     {.op = Op("ConvTranspose", {{"strides", Ints{8}}, {"pads", Ints{4, 4}}}),
                      .inputs = {F32({2, 9, 150}), Weights({9, 70, 16}), Weights({70})}});
}

TEST(XnnpackUnfoldedTest, TakesThreeAxesAndRunTimeWeightsInSeveralStrips) {
  ExpectMatchesNaive("xnnpack.conv_unfolded",
                     {.op = Op("Conv", {{"pads", Ints(6, 1)}, {"group", 2}}),
                      .inputs = {F32({1, 16, 9, 10, 11}), F32({4, 8, 3, 3, 3}), F32({4})}});
}

TEST(XnnpackProductTest, FullyConnectedTakesAnyWidthAndRank) {
  for (const int64_t n : {1, 3, 31, 32, 65}) {
    for (const Dims& a : {Dims{7}, Dims{6, 7}, Dims{2, 3, 4, 7}, Dims{3, 1}}) {
      ExpectMatchesNaive("xnnpack.fully_connected",
                         {.op = Op("FusedMatMul", {{"min", 0.0F}}),
                          .inputs = {F32(a), Weights({a.back(), n}), Weights({n})}});
    }
  }
}

TEST(XnnpackProductTest, GemmTakesEveryTransposeAndAddend) {
  for (const char* algorithm : {"xnnpack.fully_connected", "xnnpack.batch_matmul"}) {
    for (const int flips : {0, 1, 2, 3}) {
      for (const CheckInput& c : {CheckInput(), Weights({}), Weights({1, 5}), Weights({5, 1}),
                                  Weights({5, 5}), F32({5})}) {
        const Operator gemm =
            Op("Gemm",
               {{"transA", flips % 2}, {"transB", flips / 2}, {"alpha", 0.3F}, {"beta", -2.0F}});
        ExpectMatchesNaive(algorithm,
                           {.op = gemm,
                            .inputs = {F32(flips % 2 == 1 ? Dims{9, 5} : Dims{5, 9}),
                                       Weights(flips / 2 == 1 ? Dims{5, 9} : Dims{9, 5}), c}});
      }
    }
  }
}

TEST(XnnpackProductTest, BatchMatMulTakesWhatXnnpackRefuses) {
  const CheckInput transposed = {Layout::InOrder(DType::kF32, {3, 5, 19}, {0, 2, 1})};
  for (const std::vector<CheckInput>& inputs : std::vector<std::vector<CheckInput>>{
           {F32({2, 3, 0}), F32({0, 4})},
           {F32({5}), F32({5})},
           {F32({2, 1, 4, 5}), transposed},
           {F32({2, 1, 2, 1, 2, 1, 3, 4}), F32({2, 1, 2, 1, 2, 4, 3})},
       }) {
    ExpectMatchesNaive("xnnpack.batch_matmul", {.op = Op("MatMul"), .inputs = inputs});
  }
}

TEST(XnnpackPoolTest, MaxPoolSurvivesAChangeOfChannels) {
  ExpectMatchesNaive("xnnpack.max_pool", {.op = Pool("MaxPool", 5, 2, 1, 1),
                                          .inputs = {ChannelsLast({1, 3, 8, 8})},
                                          .other_shapes = {{1, 7, 8, 8}}});
}

TEST(XnnpackPoolTest, StepsAsideWhereXnnpackFails) {
  EXPECT_FALSE(Applies("xnnpack.max_pool", Pool("MaxPool", 1, 1, 0), {1, 1, 6, 6}));
  EXPECT_FALSE(Applies("xnnpack.max_pool", Pool("MaxPool", 2, 3, 0), {1, 1, 6, 6}));
  EXPECT_FALSE(Applies("xnnpack.average_pool", Pool("AveragePool", 7, 2, 3), {1, 1, 6, 6}));
  EXPECT_FALSE(Applies("xnnpack.average_pool", Op("GlobalAveragePool"), {1, 1, 1000, 1000}));
}

TEST(XnnpackPoolTest, IsRightOnEverySmallImageThatItTakes) {
  for (const auto& [algorithm, name] : {std::pair{"xnnpack.max_pool", "MaxPool"},
                                        std::pair{"xnnpack.average_pool", "AveragePool"}}) {
    int taken = 0;
    // Kernel, stride, pad, ceil_mode, height and width.
    const Dims choices = {5, 3, 3, 2, 9, 2};
    Dims at = Dims::Filled(choices.size(), 0);
    do {
      const int64_t kernel = at[0] + 1;
      const Dims shape = {2, 3, at[4] + 1, at[5] * 5 + 2};
      if (at[2] >= kernel || std::min(shape[2], shape[3]) + 2 * at[2] < kernel) continue;
      const Operator op = Pool(name, kernel, at[1] + 1, at[2], at[3]);
      if (!Applies(algorithm, op, shape)) continue;
      ++taken;
      ExpectMatchesNaive(algorithm, {.op = op, .inputs = {ChannelsLast(shape)}});
    } while (NextIndex(choices, at));
    EXPECT_GT(taken, 400);
  }
}

TEST(XnnpackElementwiseTest, BroadcastsInChannelsLastOrder) {
  CheckInput image = ChannelsLast({2, 5, 3, 3});
  image.specials = Specials::kDefined;
  for (const char* name : {"Add", "Sub", "Mul", "Div"}) {
    ExpectMatchesNaive("xnnpack.binary", {.op = Op(name), .inputs = {F32({5, 1, 1}), image}});
  }
  ExpectMatchesNaive("xnnpack.softmax", {.op = Op("Softmax", {{"axis", 1}}), .inputs = {image}});
}

}  // namespace
}  // namespace tenon
