#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

// A map of one row that samples row 0 at these columns.
Values Columns(const std::vector<Number>& xs) {
  Values map = {kF32, {1, 1, std::ssize(xs), 2}, {}};
  for (const Number x : xs) map.numbers.insert(map.numbers.end(), {x, 0});
  return map;
}

Values Row(DType dtype, const std::vector<Number>& pixels) {
  return {dtype, {1, 1, std::ssize(pixels), 1}, pixels};
}

std::vector<Attribute> Sampling(const std::string& interpolation, const std::string& border) {
  return {{"interpolation", interpolation}, {"border", border}, {"border_value", Floats{9}}};
}

TEST(RemapTest, BordersFollowTheirTablesOnBothAxes) {
  const std::vector<std::pair<std::string, std::vector<Number>>> table = {
      {"replicate", {0, 0, 0, 0, 1, 2, 3, 3, 3, 3}},
      {"reflect", {2, 1, 0, 0, 1, 2, 3, 3, 2, 1}},
      {"reflect_101", {3, 2, 1, 0, 1, 2, 3, 2, 1, 0}},
      {"wrap", {1, 2, 3, 0, 1, 2, 3, 0, 1, 2}},
      {"constant", {9, 9, 9, 0, 1, 2, 3, 9, 9, 9}}};
  const Values across = Columns({-3, -2, -1, 0, 1, 2, 3, 4, 5, 6});
  Values down = across;
  for (size_t i = 0; i < down.numbers.size(); i += 2)
    std::swap(down.numbers[i], down.numbers[i + 1]);
  for (const auto& [border, pixels] : table) {
    for (const std::string interpolation : {"nearest", "linear", "cubic"}) {
      for (const DType dtype : {kF32, kF16, kBF16, kU8, kI8, kU16}) {
        const std::vector<Attribute> attributes = Sampling(interpolation, border);
        ExpectResults({
            {"Remap", attributes, {Counting(dtype, {1, 1, 4, 1}), across}, {Row(dtype, pixels)}},
            {"Remap", attributes, {Counting(dtype, {1, 4, 1, 1}), down}, {Row(dtype, pixels)}},
        });
      }
    }
  }
}

TEST(RemapTest, SpecialCoordinates) {
  // 2^100 is 1 modulo 3, and 4 modulo 6; 2^32 is too.
  const Values map = Columns({kNaN, kInf, -kInf, 0x1p100, -0x1p100, 0x1p32});
  const std::vector<std::pair<std::string, std::vector<Number>>> table = {
      {"replicate", {9, 9, 9, 2, 0, 2}},
      {"constant", {9, 9, 9, 9, 9, 9}},
      {"reflect", {9, 9, 9, 1, 2, 1}},
      {"reflect_101", {9, 9, 9, 0, 0, 0}},
      {"wrap", {9, 9, 9, 1, 2, 1}}};
  for (const auto& [border, pixels] : table) {
    for (const std::string interpolation : {"nearest", "linear", "cubic"}) {
      ExpectResults({{"Remap",
                      Sampling(interpolation, border),
                      {Row(kF32, {0, 1, 2}), map},
                      {Row(kF32, pixels)}}});
    }
  }
}

TEST(RemapTest, WeightsAndRounding) {
  ExpectResults({
      {"Remap",
       Sampling("nearest", "replicate"),
       {Row(kU8, {0, 1, 2, 3}), Columns({0.5, 1.5, 2.5})},
       {Row(kU8, {0, 2, 2})}},
      {"Remap",
       {},
       {{kF32, {1, 2, 2, 1}, {0, 8, 16, 40}}, {kF32, {1, 1, 1, 2}, {0.25, 0.5}}},
       {Row(kF32, {12})}},
      // Positions are not snapped to a grid.
      {"Remap", {}, {Row(kF32, {0, 1024}), Columns({0x1p-10, 0x3p-10})}, {Row(kF32, {1, 3})}},
      {"Remap", {}, {Row(kI8, {-3, -2, 2, 3}), Columns({0.5, 2.5})}, {Row(kI8, {-3, 3})}},
      // Half-way, the cubic weights are -3/32, 19/32, 19/32 and -3/32.
      {"Remap",
       Sampling("cubic", "replicate"),
       {Row(kF32, {32, 64, 0, 0}), Columns({1.5})},
       {Row(kF32, {35})}},
      {"Remap",
       Sampling("cubic", "replicate"),
       {Row(kU8, {0, 255, 255, 0, 0, 255}), Columns({1.5, 3.5})},
       {Row(kU8, {255, 0})}},
      // The border value is rounded before it is blended.
      {"Remap",
       {{"border", "constant"}, {"border_value", Floats{300}}},
       {Row(kU8, {1}), Columns({0.5})},
       {Row(kU8, {128})}},
      {"Remap",
       Sampling("linear", "reflect_101"),
       {Row(kU8, {7}), Columns({-2.5, 4})},
       {Row(kU8, {7, 7})}},
  });
}

TEST(RemapTest, TransparentWritesOnlyPointsInside) {
  ExpectResults(
      {{"Remap",
        Sampling("linear", "transparent"),
        {Row(kU8, {10, 20}), Columns({-0.25, 0, 0.5, 1, 1.25, kNaN}), Row(kU8, {1, 2, 3, 4, 5, 6})},
        {Row(kU8, {1, 10, 15, 20, 5, 6})}}});
}

TEST(RemapTest, FormatsShareOneMapAcrossTheBatch) {
  const auto in = [](const std::string& format, const Floats& border) {
    return std::vector<Attribute>{
        {"format", format}, {"border", "constant"}, {"border_value", border}};
  };
  ExpectResults({
      {"Remap",
       in("nhwc", {50, 60}),
       {Counting(kU8, {2, 1, 2, 2}), Columns({1, 5})},
       {{kU8, {2, 1, 2, 2}, {2, 3, 50, 60, 6, 7, 50, 60}}}},
      {"Remap",
       in("nchw", {50, 60}),
       {Counting(kU8, {2, 2, 1, 2}), Columns({1, 5})},
       {{kU8, {2, 2, 1, 2}, {1, 50, 3, 60, 5, 50, 7, 60}}}},
      {"Remap",
       in("nhwcd4", {0}),
       {Counting(kU8, {1, 1, 2, 2, 4}), Columns({1})},
       {{kU8, {1, 1, 2, 1, 4}, {4, 5, 6, 7, 12, 13, 14, 15}}}},
      {"Remap", {}, {Counting(kF32, {1, 1, 70000, 1}), Columns({69998.5})}, {Row(kF32, {69998.5})}},
  });
}

TEST(RemapTest, RefusesBadInput) {
  ExpectErrors({
      {"Remap", {}, {Row(kU8, {1}), {kF32, {1, 1, 1, 3}}}, "got [1, 1, 1, 3]"},
      {"Remap", {}, {Row(kU8, {1}), {kF32, {2, 1, 1, 2}}}, "N = 1 or the source's 1"},
      {"Remap", {}, {{kU8, {1, 0, 1, 1}}, Columns({0})}, "no pixel to sample"},
      {"Remap",
       {{"border_value", Floats{1, 2}}},
       {{kU8, {1, 1, 1, 3}}, Columns({0})},
       "must have 1 or 3 values, got 2"},
      {"Remap",
       {{"format", "nhwcd4"}},
       {{kU8, {1, 1, 1, 1, 3}}, Columns({0})},
       "(N, H, C/4, W, 4)"},
      {"Remap",
       {{"border", "transparent"}},
       {Row(kU8, {1}), Columns({0}), Row(kU8, {1, 2})},
       "'dst' must have shape [1, 1, 1, 1]"},
      {"Remap", {}, {Row(kI32, {1}), Columns({0})}, "got i32", absl::StatusCode::kUnimplemented},
  });
}

}  // namespace
}  // namespace tenon::test
