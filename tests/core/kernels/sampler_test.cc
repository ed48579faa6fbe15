// The sampler's paths that random cases seldom reach, next to guard pages on either side.
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "core/check/checker.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

using enum DType;

constexpr const char* kInterpolations[] = {"nearest", "linear", "cubic"};
constexpr const char* kBorders[] = {"replicate",   "constant", "reflect",
                                    "reflect_101", "wrap",     "transparent"};

// Every pair of a column and a row.
CheckInput MapOf(const std::vector<double>& columns, const std::vector<double>& rows) {
  std::vector<double> points;
  for (const double y : rows) {
    for (const double x : columns) points.insert(points.end(), {x, y});
  }
  return {Layout::Dense(kF32, {1, std::ssize(rows), std::ssize(columns), 2}),
          Generator::Values(points)};
}

// Both ends of an axis, and points that are far away or nowhere.
std::vector<double> Awkward(double length) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<double> points = {std::nan("")};
  for (const double x :
       {0.0, 1e-30, 0.3, 0.5, 1.0, 1.7, 2.0, length - 2.2, length - 1.3, length - 1, length - 0.6,
        length, length + 1.1, 0x1p22 - 0.5, 0x1p22, 0x1p31, 0x1p63, 3e38, kInfinity}) {
    points.insert(points.end(), {x, -x});
  }
  return points;
}

// Straight from the caller's memory, which has no spare bytes.
void ExpectRemapMatches(const Layout& source, const CheckInput& map, const char* interpolation,
                        const char* border, const char* format = "nhwc") {
  static Checker checker(Context::Create({.threads = 1}).value());
  for (const GuardPage guard : {GuardPage::kBefore, GuardPage::kAfter}) {
    const auto report = checker.Check(
        {.op = Op("Remap", {{"interpolation", interpolation},
                            {"border", border},
                            {"format", format},
                            {"border_value", std::vector<float>{41.5}}}),
         .inputs = {{source}, map},
         .policy = {.algorithm = "simd.remap"},
         .fence = {guard},
         .before_run = [&](const Algorithm& /*algorithm*/, std::span<const View> inputs,
                           std::span<const View> /*outputs*/) {
           EXPECT_EQ(inputs[0].layout(), source);
         }});
    ASSERT_TRUE(report.ok()) << report.status();
    ASSERT_EQ(report->algorithm->name, "simd.remap");
    ASSERT_TRUE(report->passed()) << report->failure;
  }
}

void ExpectEveryModeMatches(const Layout& source, const CheckInput& map,
                            const char* format = "nhwc") {
  for (const char* interpolation : kInterpolations) {
    for (const char* border : kBorders)
      ExpectRemapMatches(source, map, interpolation, border, format);
  }
}

TEST(SamplerTest, NoPointReadsOutsideTheImage) {
  const CheckInput map = MapOf(Awkward(6), Awkward(5));
  for (const DType dtype : {kU8, kI8, kU16, kF16, kBF16, kF32}) {
    for (int64_t channels = 1; channels <= 5; ++channels) {
      ExpectEveryModeMatches(Layout::Dense(dtype, {1, 5, 6, channels}), map);
    }
  }
}

TEST(SamplerTest, TakesImagesSmallerThanAWindow) {
  for (const int64_t height : {1, 2, 4}) {
    for (const int64_t width : {1, 2, 3}) {
      ExpectEveryModeMatches(Layout::Dense(kU8, {1, height, width, 1}),
                             MapOf(Awkward(width), Awkward(height)));
    }
  }
}

TEST(SamplerTest, TakesPaddedFlippedAndPlanarRows) {
  const CheckInput map = MapOf(Awkward(6), Awkward(5));
  for (const DType dtype : {kU8, kF32}) {
    for (const Dims& strides : {Dims{0, 23, 3, 1}, Dims{0, -18, 3, 1}, Dims{0, 24, 4, 1},
                                Dims{0, 18, -3, 1}, Dims{0, 0, 3, 1}, Dims{0, 7, 1, 40}}) {
      ExpectEveryModeMatches({dtype, {1, 5, 6, 3}, strides}, map);
    }
    ExpectEveryModeMatches(Layout::Dense(dtype, {1, 5, 2, 6, 4}), map, "nhwcd4");
  }
}

TEST(SamplerTest, WritesRunsOfEveryLength) {
  for (const int64_t width : {1, 3, 4, 5, 7, 8, 9, 10, 15, 16, 17, 18, 255, 256, 257, 530}) {
    // The second map leaves the image now and then, which cuts rows into runs.
    for (const double least : {0.0, -1.4}) {
      const CheckInput map = {Layout::Dense(kF32, {1, 3, width, 2}), Generator::Uniform(least, 8)};
      for (const DType dtype : {kU8, kU16, kF32}) {
        for (int64_t channels = 1; channels <= 4; ++channels) {
          const Layout source = Layout::Dense(dtype, {1, 9, 9, channels});
          ExpectRemapMatches(source, map, "nearest", "transparent");
          ExpectRemapMatches(source, map, "linear", "constant");
          ExpectRemapMatches(source, map, "cubic", "transparent");
        }
      }
    }
  }
}

TEST(SamplerTest, SidesAreNotLimitedTo16Or22Bits) {
  for (const int64_t width : {70000, (1 << 22) + 3}) {
    // Broadcast rows keep the larger image small.
    const Layout source = {kU8, {1, 2, width, 1}, {0, width < 100000 ? width : 0, 1, 1}};
    ExpectRemapMatches(source, MapOf(Awkward(width), {0.5}), "linear", "reflect");
  }
}

TEST(SamplerTest, WarpsWideRowsOnThreads) {
  const std::vector<Attribute> size = {{"size", Ints{70, 530}}, {"border", "constant"}};
  const CheckInput frame = {Layout::Dense(kU8, {1, 90, 500, 3})};
  const Generator m = Generator::Values({0.97, -0.17, 3.3, 0.17, 0.97, -20.1, -2.1e-3, 1e-3, 1});
  ExpectMatchesNaive("simd.warp_affine", {.op = Op("WarpAffine", size),
                                          .inputs = {frame, {Layout::Dense(kF32, {1, 2, 3}), m}}});
  ExpectMatchesNaive(
      "simd.warp_perspective",
      {.op = Op("WarpPerspective", size), .inputs = {frame, {Layout::Dense(kF32, {1, 3, 3}), m}}});
  ExpectMatchesNaive(
      "simd.grid_sample",
      {.op = Op("GridSample"), .inputs = {ChannelsLast({1, 6, 90, 500}), F32({1, 20, 530, 2})}});
}

}  // namespace
}  // namespace tenon
