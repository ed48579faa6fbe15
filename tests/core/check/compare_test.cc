#include "core/check/compare.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/base/random.h"
#include "core/ops/op_def.h"
#include "core/tensor/tensor.h"
#include "gmock/gmock.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

Comparison Measure(const std::vector<double>& reference, const std::vector<double>& got,
                   uint32_t traits = 0, DType dtype = DType::kF32,
                   const std::vector<bool>& ignored = {}) {
  const auto make = [&](const std::vector<double>& values) {
    return Tensor::FromDoubles(std::make_shared<Allocator>(), dtype, {std::ssize(values)}, values)
        .value();
  };
  return Compare(make(reference).view(), make(got).view(), traits, DefaultLimits(dtype, traits),
                 ignored);
}

TEST(Compare, DividesByTheLargestOfBothValuesAndOne) {
  const Errors errors = Measure({0.25, 8, 3}, {0.5, 4, 3}).errors;
  EXPECT_EQ(errors.largest, 0.5);
  EXPECT_EQ(errors.mean, 0.75 / 3);
  EXPECT_EQ(errors.bias, 0.25 / 3);
}

TEST(Compare, SumsOfProductsScaleWithTheRms) {
  EXPECT_EQ(Measure({0, 0, 0, 200}, {1, 0, 0, 200}).errors.largest, 1);
  EXPECT_EQ(Measure({0, 0, 0, 200}, {1, 0, 0, 200}, kSumsProducts).errors.largest, 0.01);
}

TEST(Compare, NonFiniteValuesMustMatchUnlessTheirSampleIsIgnored) {
  EXPECT_TRUE(Measure({kNaN, kInf, -kInf}, {-kNaN, kInf, -kInf}).passed());
  for (const double got : {kNaN, -kInf, 3e38})
    EXPECT_EQ(Measure({kInf}, {got}).errors.largest, kInf);
  EXPECT_TRUE(Measure({1, 2}, {kNaN, 2}, 0, DType::kF32, {true, false}).passed());
  EXPECT_FALSE(Measure({1, 2}, {kNaN, 3}, 0, DType::kF32, {true, false}).passed());
}

TEST(Compare, ExactOperatorsAgreeToTheBit) {
  EXPECT_TRUE(Measure({0.0, 1e-30}, {-0.0, 0}).passed());
  EXPECT_FALSE(Measure({0.0}, {-0.0}, kExact).passed());
  EXPECT_FALSE(Measure({1e-30}, {0}, kExact).passed());
}

TEST(Compare, HalfFloatsMayDifferByOneLastPlace) {
  EXPECT_TRUE(Measure({1}, {1 + 0x1p-10}, 0, DType::kF16).passed());
  EXPECT_FALSE(Measure({1}, {1 + 0x1p-9}, 0, DType::kF16).passed());
  EXPECT_TRUE(Measure({1}, {1 + 0x1p-7}, 0, DType::kBF16).passed());
  EXPECT_FALSE(Measure({1}, {1 + 0x1p-6}, 0, DType::kBF16).passed());
}

TEST(Compare, IntegersAreComparedInCodesAtAnyMagnitude) {
  int64_t reference = INT64_MAX;
  int64_t got = INT64_MAX - 1;
  const Layout layout = Layout::Dense(DType::kI64, {});
  EXPECT_THAT(Compare({layout, &reference}, {layout, &got}, 0, {}).failure,
              HasSubstr("expected 9223372036854775807, got 9223372036854775806"));
  EXPECT_EQ(Measure({-128}, {127}, 0, DType::kI8).errors.bias, -255);
  EXPECT_TRUE(Measure({7}, {8}, kRoundsToCodes, DType::kU8).passed());
  EXPECT_FALSE(Measure({7}, {9}, kRoundsToCodes, DType::kU8).passed());
}

TEST(Compare, ChanceIsNoBiasButTruncationIs) {
  Random random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> reference(random.Int(1, 30));
    for (double& value : reference) value = random.Uniform(-1, 1);
    std::vector<double> got = reference;
    for (double& value : got) value += random.Uniform(-9e-5, 9e-5);
    ASSERT_EQ(Measure(reference, got).failure, "");
  }
  // One near tie, repeated by broadcasting.
  EXPECT_TRUE(
      Measure(std::vector<double>(999, 7), std::vector<double>(999, 8), kRoundsToCodes, DType::kU8)
          .passed());

  std::vector<double> rounded;
  std::vector<double> truncated;
  for (int i = 0; i < 400; ++i) {
    truncated.push_back(random.Uniform(0, 255));
    rounded.push_back(std::round(truncated.back()));
  }
  EXPECT_THAT(Measure(rounded, truncated, kRoundsToCodes, DType::kU8).failure,
              HasSubstr("the bias"));
}

TEST(Random, IsSplitMix64) {
  // Seed 0 mixes to the state 0, whose first output is the algorithm's published one.
  EXPECT_EQ(Random(0).Bits(), 0xe220a8397b1dcdaf);
  EXPECT_NE(Random(0, 1).Bits(), Random(0).Bits());
}

}  // namespace
}  // namespace tenon::test
