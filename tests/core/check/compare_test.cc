#include "core/check/compare.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/base/random.h"
#include "core/ops/catalog.h"
#include "core/tensor/tensor.h"
#include "gmock/gmock.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

constexpr Accuracy kSum;
constexpr Accuracy kCopy = {Accuracy::Kind::kCopy};
constexpr Accuracy kCodes = {.rounds_to_codes = true};

Accuracy Of(const char* name, size_t inputs = 1) {
  return Accuracy::Of(MakeOperator(name).value(), inputs);
}

Comparison Measure(const std::vector<double>& reference, const std::vector<double>& got,
                   const Accuracy& accuracy = kSum, DType dtype = DType::kF32) {
  const auto make = [&](const std::vector<double>& values) {
    return Tensor::FromDoubles(std::make_shared<Allocator>(), dtype, {std::ssize(values)}, values)
        .value();
  };
  return Compare(make(reference).view(), make(got).view(), accuracy,
                 DefaultLimits(dtype, accuracy));
}

TEST(Compare, DividesByTheLargerOfBothValues) {
  const Errors errors = Measure({0.25, 8, 3}, {0.125, 32, 3}, Of("Exp")).errors;
  EXPECT_EQ(errors.largest, 0.75);
  EXPECT_EQ(errors.mean, 1.25 / 3);
  EXPECT_EQ(errors.bias, -0.25 / 3);
}

TEST(Compare, SumsScaleWithTheRmsAtAnySize) {
  for (const double unit : {0x1p-60, 1.0, 0x1p60})
    EXPECT_EQ(Measure({0, 0, 0, 200 * unit}, {unit, 0, 0, 200 * unit}).errors.largest, 0.01);
}

TEST(Compare, OneHugeSumDoesNotHideTheErrorsOfTheOthers) {
  EXPECT_FALSE(Measure({1, -1, 2, 1e9}, {1, -1, 2.01, 1e9}).passed());
}

TEST(Compare, NonFiniteValuesMustMatch) {
  EXPECT_TRUE(Measure({kNaN, kInf, -kInf}, {-kNaN, kInf, -kInf}).passed());
  for (const double got : {kNaN, -kInf, 3e38})
    EXPECT_EQ(Measure({kInf}, {got}).errors.largest, kInf);
  for (const double got : {kInf, 0.0}) EXPECT_EQ(Measure({kNaN}, {got}).errors.largest, kInf);
}

TEST(Compare, OnlyCopiesMustKeepDenormalsAndTheSignOfZero) {
  EXPECT_TRUE(Measure({0.0, 1e-39}, {-0.0, 0}, Of("Mul", 2)).passed());
  EXPECT_FALSE(Measure({1e-30}, {0}, Of("Mul", 2)).passed());
  EXPECT_FALSE(Measure({0.0}, {-0.0}, kCopy).passed());
  EXPECT_FALSE(Measure({1e-39}, {0}, kCopy).passed());
}

TEST(Compare, ElementwiseOperatorsAreJudgedInLastPlaces) {
  EXPECT_FALSE(Measure({1}, {1 + 0x1p-23}, Of("Add", 2)).passed());
  EXPECT_FALSE(Measure({1}, {1 + 0x1p-10}, Of("Add", 2), DType::kF16).passed());
  EXPECT_TRUE(Measure({1}, {1 + 0x1p-23}, Of("Sum", 3)).passed());
  for (const double unit : {0x1p-80, 1.0}) {
    EXPECT_TRUE(Measure({unit}, {unit * (1 + 4 * 0x1p-23)}, Of("Exp")).passed());
    EXPECT_FALSE(Measure({unit}, {unit * (1 + 5 * 0x1p-23)}, Of("Exp")).passed());
  }
}

TEST(Compare, ATailMayLoseWhatRoundingItsExponentCosts) {
  EXPECT_TRUE(Measure({0x1p-100}, {0x1p-100 * (1 + 200 * 0x1p-23)}, Of("Gelu")).passed());
  EXPECT_FALSE(Measure({0x1p-100}, {0x1p-100 * (1 + 300 * 0x1p-23)}, Of("Gelu")).passed());
  EXPECT_FALSE(Measure({1}, {1 + 5 * 0x1p-23}, Of("Gelu")).passed());
}

TEST(Compare, HalfFloatsMayDifferByOneLastPlace) {
  EXPECT_TRUE(Measure({1}, {1 + 0x1p-10}, kSum, DType::kF16).passed());
  EXPECT_FALSE(Measure({1}, {1 + 0x1p-9}, kSum, DType::kF16).passed());
  EXPECT_TRUE(Measure({1}, {1 + 0x1p-7}, kSum, DType::kBF16).passed());
  EXPECT_FALSE(Measure({1}, {1 + 0x1p-6}, kSum, DType::kBF16).passed());
}

TEST(Compare, IntegersAreComparedInCodesAtAnyMagnitude) {
  int64_t reference = INT64_MAX;
  int64_t got = INT64_MAX - 1;
  const Layout layout = Layout::Dense(DType::kI64, {});
  EXPECT_THAT(Compare({layout, &reference}, {layout, &got}, kSum, {}).failure,
              HasSubstr("expected 9223372036854775807, got 9223372036854775806"));
  EXPECT_EQ(Measure({-128}, {127}, kSum, DType::kI8).errors.bias, -255);
  EXPECT_TRUE(Measure({7}, {8}, kCodes, DType::kU8).passed());
  EXPECT_FALSE(Measure({7}, {9}, kCodes, DType::kU8).passed());
}

TEST(Compare, ChanceIsNoBiasButTruncationIs) {
  Random random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> reference(random.Int(1, 30));
    for (double& value : reference) value = random.OneIn(2) ? 1 : -1;
    std::vector<double> got = reference;
    for (double& value : got) value += random.Uniform(-9e-5, 9e-5);
    ASSERT_EQ(Measure(reference, got).failure, "");
  }
  // One near tie, repeated by broadcasting.
  EXPECT_TRUE(Measure(std::vector<double>(999, 7), std::vector<double>(999, 8), kCodes, DType::kU8)
                  .passed());

  std::vector<double> rounded;
  std::vector<double> truncated;
  for (int i = 0; i < 400; ++i) {
    truncated.push_back(random.Uniform(0, 255));
    rounded.push_back(std::round(truncated.back()));
  }
  EXPECT_THAT(Measure(rounded, truncated, kCodes, DType::kU8).failure, HasSubstr("the bias"));
}

TEST(Random, IsSplitMix64) {
  // Seed 0 mixes to the state 0, whose first output is the algorithm's published one.
  EXPECT_EQ(Random(0).Bits(), 0xe220a8397b1dcdaf);
  EXPECT_NE(Random(0, 1).Bits(), Random(0).Bits());
}

}  // namespace
}  // namespace tenon::test
