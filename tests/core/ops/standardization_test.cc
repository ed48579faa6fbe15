#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

constexpr double kTolerance = 1e-6;

// In f32 the mean square of these values is not even right to the nearest thousand.
TEST(StandardizationTest, ALargeMeanDoesNotSwampTheVariance) {
  const Values x = {kF32, {1, 2, 2}, {1000001, 1000003, 1000003, 1000001}};
  const Values scale = List(kF32, {1, 2});
  const Values bias = List(kF32, {0, 10});
  const Values scaled = {kF32, x.shape, {-1, 1, 12, 8}};
  ExpectResults({
      {"InstanceNormalization", {{"epsilon", 0.0F}}, {x, scale, bias}, {scaled}, kTolerance},
      {"GroupNormalization",
       {{"epsilon", 0.0F}, {"num_groups", 1}},
       {x, scale, bias},
       {scaled},
       kTolerance},
      {"MeanVarianceNormalization",
       {{"axes", Ints{-1}}},
       {x},
       {{kF32, x.shape, {-1, 1, 1, -1}}},
       kTolerance},
  });
}

TEST(StandardizationTest, Results) {
  ExpectResults({
      // The squares are too large for f16.
      {"RMSNormalization",
       {},
       {List(kF16, {1000, -7000}), List(kF32, {5, 10})},
       {List(kF32, {1, -14})},
       kTolerance},
      {"LpNormalization",
       {{"p", 1}},
       {{kF32, {2, 2}, {-1, 3, 0, 0}}},
       {{kF32, {2, 2}, {-0.25, 0.75, 0, 0}}}},
      {"LpNormalization", {}, {List(kF64, {3e200, -4e200})}, {List(kF64, {0.6, -0.8})}, kTolerance},
      // An even size reaches further forwards than backwards.
      {"LRN",
       {{"size", 2}, {"alpha", 2.0F}, {"beta", 0.5F}, {"bias", 0.0F}},
       {{kF32, {1, 3}, {3, 4, -3}}},
       {{kF32, {1, 3}, {0.6, 0.8, -1}}},
       kTolerance},
      {"MeanVarianceNormalization", {}, {{kF32, {2, 1, 1, 2}, {5}}}, {{kF32, {2, 1, 1, 2}, {0}}}},
      {"GroupNormalization",
       {{"num_groups", 2}},
       {{kF32, {1, 0, 3}}, {kF32, {0}}, {kF32, {0}}},
       {{kF32, {1, 0, 3}}}},
      {"LpPool",
       {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}, {"ceil_mode", 1}},
       {{kF32, {1, 1, 5}, {3, -4, 0, 0, -2}}},
       {{kF32, {1, 1, 3}, {5, 0, 2}}},
       kTolerance},
      {"GlobalLpPool",
       {{"p", 3}},
       {{kF64, {1, 1, 3}, {3e200, -4e200, 5e200}}},
       {{kF64, {1, 1, 1}, {6e200}}},
       kTolerance},
      {"Hardmax",
       {},
       {{kF32, {3, 3}, {1, 2, 2, -kInf, -kInf, -kInf, 1, kNaN, 5}}},
       {{kF32, {3, 3}, {0, 1, 0, 1, 0, 0, 0, 1, 0}}}},
  });
}

TEST(StandardizationTest, Errors) {
  const Values x = {kF32, {1, 3, 2}};
  const Values channels = {kF32, {3}};
  ExpectErrors({
      {"GroupNormalization", {{"num_groups", 2}}, {x, channels, channels}, "the 3 channels, got 2"},
      {"InstanceNormalization", {}, {x, channels, {kF32, {2}}}, "'B' must have shape [3]"},
      {"RMSNormalization", {}, {x, channels}, "must broadcast to [1, 3, 2]"},
      {"RMSNormalization", {{"stash_type", 6}}, {x, x}, "'stash_type' must be one of"},
      {"LpNormalization", {{"p", 3}}, {x}, "1 or 2, got 3"},
      {"MeanVarianceNormalization", {}, {{kF32, {1, 1}}}, "axis 2 is out of range"},
      {"LRN", {{"size", 0}}, {x}, "'size' must be positive"},
      {"GlobalLpPool", {{"p", 0}}, {x}, "'p' must be positive"},
  });
}

}  // namespace
}  // namespace tenon::test
