// The reducer's paths that random cases seldom reach: segments, staged tiles and pooled channels.
#include <limits>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

CheckInput Axes(const std::vector<double>& axes) { return Holding(axes, DType::kI64); }

TEST(SimdReduceTest, DoesNotDriftOnALongAxis) {
  for (const Dims& shape : {Dims{1, 4'000'000}, Dims{1, 1'000'000, 3}}) {
    const Tensor axes =
        Tensor::FromIntegers(std::make_shared<Allocator>(), DType::kI64, {1}, Ints{1}).value();
    const Tensor mean =
        RunForced("simd.reduce", Op("ReduceMean"), {Filled(shape, 0.1).view(), axes.view()});
    EXPECT_THAT(ToDoubles(mean.view()), testing::Each(double{0.1F}));
  }
}

TEST(SimdReduceTest, TakesEverySetOfAxes) {
  for (int set = 1; set < 16; ++set) {
    std::vector<double> axes;
    for (int axis = 0; axis < 4; ++axis) {
      if ((set >> axis) % 2 == 1) axes.push_back(axis);
    }
    for (const char* name : {"ReduceSum", "ReduceMax"}) {
      ExpectMatchesNaive("simd.reduce",
                         {.op = Op(name, {{"keepdims", set % 2}}),
                          .inputs = {ChannelsLast({3, 259, 1, 5}), Holding(axes, DType::kI64)}});
    }
  }
}

TEST(SimdReduceTest, NormalizesUnderALargeMeanAndHonoursMasks) {
  for (const int64_t length : {1, 3, 8, 17, 389}) {
    CheckInput rows = F32({9, length});
    rows.generator = Generator::Normal(1e6, 1);
    ExpectMatchesNaive("simd.layer_norm", {.op = Op("LayerNormalization"),
                                           .inputs = {rows, F32({length}), F32({length})},
                                           .outputs = std::vector<Layout>(3)});
    rows.generator = Generator::Values({1, -kInfinity, -3.4e38, 2, -1e9});
    ExpectMatchesNaive("simd.softmax", {.op = Op("Softmax"), .inputs = {rows}});
    ExpectMatchesNaive("simd.softmax", {.op = Op("LogSoftmax"), .inputs = {rows}});
  }
}

// One fiber, or a few side by side, whose segments the threads share.
TEST(SimdReduceTest, FoldsLongFibersInSegments) {
  for (const Dims& shape : {Dims{1, 70'001}, Dims{1, 3'100, 23}}) {
    const CheckInput x = F32(shape);
    const CheckInput ties = {x.layout, Generator::Values({1, 3, 0, 3, 2, 0, 1})};
    ExpectMatchesNaive("simd.reduce", {.op = Op("ReduceLogSumExp"), .inputs = {x, Axes({1})}});
    ExpectMatchesNaive("simd.reduce", {.op = Op("ArgMin", {{"axis", 1}}), .inputs = {x}});
    for (const int last : {0, 1}) {
      ExpectMatchesNaive(
          "simd.reduce",
          {.op = Op("ArgMax", {{"axis", 1}, {"select_last_index", last}}), .inputs = {ties}});
    }
    ExpectMatchesNaive("simd.softmax", {.op = Op("Softmax", {{"axis", 1}}), .inputs = {x}});
    ExpectMatchesNaive("simd.normalize",
                       {.op = Op("MeanVarianceNormalization", {{"axes", Ints{1}}}), .inputs = {x}});
  }
}

TEST(SimdReduceTest, StagesFibersOfSeveralTiles) {
  const Layout planar = Layout::Dense(DType::kF32, {1, 1100, 19});
  const Layout packed = Layout::ChannelsLast(DType::kF32, planar.shape);
  for (const auto& [from, to] : {std::pair{planar, packed}, std::pair{packed, planar}}) {
    for (const char* name : {"Softmax", "LogSoftmax", "Hardmax"}) {
      ExpectMatchesNaive("simd.softmax",
                         {.op = Op(name, {{"axis", 1}}), .inputs = {{from}}, .outputs = {to}});
    }
    ExpectMatchesNaive("simd.cumulative", {.op = Op("CumSum", {{"exclusive", 1}, {"reverse", 1}}),
                                           .inputs = {{from}, Axes({1})},
                                           .outputs = {to}});
  }
}

TEST(SimdReduceTest, WidensIntegersInEitherDirection) {
  for (const DType dtype : {DType::kI8, DType::kU16, DType::kI32, DType::kU32, DType::kI64}) {
    const CheckInput x = {Layout::Dense(dtype, {37, 301}), Generator::Normal(0, 40)};
    for (const int axis : {0, 1}) {
      const CheckInput axes = Axes({static_cast<double>(axis)});
      ExpectMatchesNaive("simd.reduce", {.op = Op("ReduceMin"), .inputs = {x, axes}});
      ExpectMatchesNaive("simd.reduce", {.op = Op("ArgMax", {{"axis", axis}}), .inputs = {x}});
      if (SizeOf(dtype) < 4) continue;
      for (const char* name : {"ReduceMean", "ReduceL1", "ReduceL2", "ReduceProd"})
        ExpectMatchesNaive("simd.reduce", {.op = Op(name), .inputs = {x, axes}});
      ExpectMatchesNaive("simd.cumulative", {.op = Op("CumSum"), .inputs = {x, axes}});
    }
  }
}

TEST(SimdReduceTest, PoolsTheChannelsOfAGroupWhereTheyAreInnermost) {
  for (const auto& [channels, groups] : {std::pair{320, 32}, {1200, 6}, {600, 2}, {24, 1}}) {
    CheckInput x = ChannelsLast({2, channels, 5, 7});
    x.generator = Generator::Normal(1e5, 1);
    x.batched = true;
    ExpectMatchesNaive("simd.normalize", {.op = Op("GroupNormalization", {{"num_groups", groups}}),
                                          .inputs = {x, F32({channels}), F32({channels})}});
  }
}

TEST(SimdReduceTest, NormalizesValuesWhoseSquaresLeaveTheirDtype) {
  for (const auto& [dtype, size] : {std::pair{DType::kF32, 3e38},
                                    {DType::kF32, 1e-36},
                                    {DType::kF64, 1e300},
                                    {DType::kF64, 1e-300}}) {
    const CheckInput x = {Layout::Dense(dtype, {3, 21}), Generator::Uniform(-size, size)};
    ExpectMatchesNaive("simd.normalize", {.op = Op("LpNormalization"), .inputs = {x}});
    if (dtype == DType::kF64) continue;
    ExpectMatchesNaive("simd.layer_norm", {.op = Op("LayerNormalization", {{"epsilon", 0.0F}}),
                                           .inputs = {x, F32({21})}});
  }
}

}  // namespace
}  // namespace tenon
