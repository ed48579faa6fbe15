// One NaN or infinity among ordinary values, where it must reach just the outputs that naive says.
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Each special value in turn, in the middle of a compact input.
void ExpectEachSpecialMatches(std::string_view algorithm, CheckCase spec, size_t input = 0) {
  for (const float special : {std::nanf(""), kInfinity, -kInfinity}) {
    spec.constrain = [=](std::span<const View> inputs) {
      inputs[input].as<float>()[inputs[input].count() * 3 / 7] = special;
    };
    ExpectMatchesNaive(algorithm, spec);
  }
}

std::vector<Attribute> Clamped(std::vector<Attribute> attributes) {
  attributes.insert(attributes.end(), {{"min", 0.0F}, {"max", 6.0F}});
  return attributes;
}

TEST(NonFiniteTest, CrossesConvolutionsFromTheImageAndTheWeights) {
  const Operator op = Op("FusedConv", Clamped({{"pads", Ints{1, 1, 1, 1}}}));
  for (const char* algorithm :
       {"simd.conv", "simd.winograd_2x3", "simd.winograd_4x3", "simd.winograd_4x3_lazy",
        "xnnpack.conv", "xnnpack.conv_unfolded"}) {
    for (const size_t input : {0, 1, 2}) {
      ExpectEachSpecialMatches(
          algorithm,
          {.op = op, .inputs = {ChannelsLast({2, 5, 6, 7}), Weights({67, 5, 3, 3}), Weights({67})}},
          input);
    }
  }
}

// XNNPACK has a kernel for each of several counts of taps.
TEST(NonFiniteTest, StaysInItsDepthwiseWindows) {
  for (const Dims& kernel : {Dims{1, 1}, Dims{1, 2}, Dims{1, 3}, Dims{2, 2}, Dims{1, 5}, Dims{3, 3},
                             Dims{3, 5}, Dims{5, 5}, Dims{7, 7}}) {
    const Ints pads = {kernel[0] / 2, kernel[1] / 2, kernel[0] / 2, kernel[1] / 2};
    for (const char* algorithm : {"simd.depthwise", "xnnpack.conv", "xnnpack.conv_transient"}) {
      for (const size_t input : {0, 1}) {
        ExpectEachSpecialMatches(
            algorithm,
            {.op = Op("FusedConv", Clamped({{"pads", pads}, {"group", 3}})),
             .inputs = {ChannelsLast({2, 3, 8, 9}), Weights({3, 1, kernel[0], kernel[1]})}},
            input);
      }
    }
  }
}

// A weight of 0 must not hide it either.
TEST(NonFiniteTest, CrossesProductsOfAnyWidth) {
  for (const int64_t columns : {1, 2, 7, 40}) {
    CheckInput weights = Weights({5, columns});
    weights.generator = Generator::Values({0, 1, -2});
    for (const char* algorithm :
         {"simd.gemm", "simd.batch_matmul", "xnnpack.fully_connected", "xnnpack.batch_matmul"}) {
      ExpectEachSpecialMatches(
          algorithm, {.op = Op("FusedMatMul", Clamped({})), .inputs = {F32({2, 5}), weights}});
    }
  }
}

TEST(NonFiniteTest, CrossesPools) {
  for (const int64_t side : {2, 3, 5}) {
    const std::vector<Attribute> window = {{"kernel_shape", Ints{side, side}}};
    const CheckInput image = ChannelsLast({1, 11, 11, 11});
    for (const char* algorithm : {"simd.pool", "xnnpack.max_pool"})
      ExpectEachSpecialMatches(algorithm, {.op = Op("MaxPool", window), .inputs = {image}});
    for (const char* algorithm : {"simd.pool", "xnnpack.average_pool"})
      ExpectEachSpecialMatches(algorithm, {.op = Op("AveragePool", window), .inputs = {image}});
  }
}

// At the larger scale, many weights underflow in f32 but not in f64.
TEST(NonFiniteTest, ReachesTheQueriesThatSeeIt) {
  for (const float scale : {0.5F, 20.0F}) {
    for (const size_t input : {0, 1, 2}) {
      ExpectEachSpecialMatches(
          "simd.attention",
          {.op = Op("Attention", {{"is_causal", 1}, {"scale", scale}}),
           .inputs = {F32({1, 1, 120, 3}), F32({1, 1, 120, 3}), F32({1, 1, 120, 2})}},
          input);
      ExpectEachSpecialMatches("simd.fused_attention",
                               {.op = Op("FusedAttention", {{"scale", scale}}),
                                .inputs = {F32({1, 40, 3}), F32({1, 3, 120}), F32({1, 120, 2})}},
                               input);
    }
  }
}

TEST(NonFiniteTest, IsResizedByTheTapsThatHaveAWeight) {
  for (const char* mode : {"linear", "cubic"}) {
    for (const CheckInput& image :
         {F32({1, 2, 9, 40}), ChannelsLast({1, 3, 9, 40}), ChannelsLast({1, 9, 9, 9})}) {
      for (const double scale : {0.5, 2.0}) {
        ExpectEachSpecialMatches(
            "simd.resize",
            {.op = Op("Resize", {{"mode", mode}, {"coordinate_transformation_mode", "asymmetric"}}),
             .inputs = {image, {}, Holding({1, 1, scale, scale})}});
      }
    }
  }
}

TEST(NonFiniteTest, GivesDynamicQuantisationItsScale) {
  for (const int64_t count : {5, 20000}) {
    ExpectEachSpecialMatches("simd.dynamic_quantize", {.op = Op("DynamicQuantizeLinear"),
                                                       .inputs = {F32({count})},
                                                       .outputs = std::vector<Layout>(3)});
  }
}

}  // namespace
}  // namespace tenon
