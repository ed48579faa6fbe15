// Convolutions, Einsum, Resize and suppression, on the paths that random cases seldom reach.
#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

TEST(LoweredConvTest, SkipsTapsThatLieInThePadding) {
  for (const int64_t rate : {3, 7, 12}) {
    const Operator op = Op("Conv", {{"dilations", Ints{rate, rate}}, {"pads", Ints(4, rate)}});
    CheckInput weights = Weights({20, 150, 3, 3});
    ExpectMatchesNaive("simd.conv", {.op = op, .inputs = {ChannelsLast({2, 150, 9, 6}), weights}});
  }
}

TEST(LoweredConvTest, AnInfiniteWeightStillMeetsThePadding) {
  const Tensor weights = Filled({16, 150, 3, 3}, 1);
  weights.view().as<float>()[1] = INFINITY;
  const Tensor y = RunPacked("simd.conv", Op("Conv", {{"pads", Ints(4, 1)}}),
                             Filled({1, 150, 1, 1}, 1).view(), weights);
  EXPECT_TRUE(std::isnan(y.view().as<float>()[0]));
  EXPECT_EQ(y.view().as<float>()[1], 150);
}

TEST(LoweredConvTest, DenormalWeightsAreFlushedAsTheyArePacked) {
  const Tensor weights = Filled({16, 2, 1, 1}, 0x1p-127);
  weights.view().as<float>()[0] = 0x1p-126F;
  const Tensor y =
      RunPacked("simd.conv", Op("Conv"), Filled({1, 2, 1, 1}, 0x1p100).view(), weights);
  EXPECT_EQ(y.view().as<float>()[0], 0x1p-26F);
  EXPECT_EQ(y.view().as<float>()[1], 0);
}

TEST(LoweredConvTest, WinogradTakesAVideoFrameByFrame) {
  for (const char* algorithm :
       {"simd.winograd_2x3", "simd.winograd_4x3", "simd.winograd_4x3_lazy"}) {
    ExpectMatchesNaive(algorithm,
                       {.op = Op("Conv", {{"pads", Ints{0, 1, 0, 0, 1, 2}}}),
                        .inputs = {ChannelsLast({2, 19, 3, 9, 10}), Weights({35, 19, 1, 3, 3})}});
  }
}

// In the order in which they are written, these would take 2^40 and 2^44 steps.
TEST(EinsumOrderTest, TakesTheCheapestPairFirst) {
  const Tensor vector = Filled({1 << 20}, 0.5);
  const Tensor sums = RunForced("simd.einsum", Op("Einsum", {{"equation", "i,j,i,j->"}}),
                                std::vector(4, vector.view()));
  EXPECT_EQ(*sums.view().as<float>(), 0x1p36F);
  const Tensor tall = Filled({1 << 21, 2}, 1);
  const Tensor chain = RunForced("simd.einsum", Op("Einsum", {{"equation", "ij,kj,kl->il"}}),
                                 std::vector(3, tall.view()));
  EXPECT_EQ(chain.view().as<float>()[5], 0x1p22F);
}

TEST(VolumeResizeTest, GrowsAndShrinksInEitherLayout) {
  for (const char* mode : {"nearest", "linear", "cubic"}) {
    for (const std::vector<double>& scales :
         {std::vector<double>{1, 1, 2, 1.5, 3}, {1, 1, 0.5, 0.7, 0.4}, {1, 2, 0.5, 2, 0.6}}) {
      for (const CheckInput& x : {F32({2, 3, 6, 7, 9}), ChannelsLast({2, 3, 6, 7, 9})})
        ExpectMatchesNaive("simd.resize_volume", {.op = Op("Resize", {{"mode", mode}}),
                                                  .inputs = {x, {}, Holding(scales)}});
    }
  }
}

TEST(SuppressionTest, ClustersOfShiftedBoxesGiveTheSameChoice) {
  constexpr int64_t kBoxes = 1500;
  Random random(1);
  for (const int64_t classes : {1, 7, 300}) {
    std::vector<double> corners;
    for (int64_t box = 0; box < kBoxes; ++box) {
      const auto shift = static_cast<double>(100 * random.Int(0, classes - 1));
      for (int i = 0; i < 4; ++i)
        corners.push_back(shift + static_cast<double>(random.Int(0, 100)));
    }
    ExpectMatchesNaive(
        "simd.suppression",
        {.op = Op("NonMaxSuppression"),
         .inputs = {{Layout::Dense(DType::kF32, {1, kBoxes, 4}), Generator::Values(corners)},
                    F32({1, 2, kBoxes}),
                    Holding({1200}, DType::kI64),
                    Holding({0.3})}});
  }
}

}  // namespace
}  // namespace tenon
