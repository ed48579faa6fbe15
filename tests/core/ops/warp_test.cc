#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

// Two rows: 0 1 2 and 3 4 5.
Values Six() { return Counting(kU8, {1, 2, 3, 1}); }
Values Affine(const std::vector<Number>& m) { return {kF32, {std::ssize(m) / 6, 2, 3}, m}; }
Values Perspective(const std::vector<Number>& m) { return {kF32, {1, 3, 3}, m}; }
Values Identity() { return Affine({1, 0, 0, 0, 1, 0}); }

std::vector<Attribute> Sized(int64_t height, int64_t width, int64_t invert = 0,
                             const std::string& border = "constant") {
  return {{"size", Ints{height, width}},
          {"invert", invert},
          {"border", border},
          {"border_value", Floats{9}}};
}

TEST(WarpTest, MatricesGoFromOutputToSourceUnlessInverted) {
  const Values shift = Affine({1, 0, 1, 0, 1, 0});
  ExpectResults({
      {"WarpAffine", Sized(2, 3), {Six(), shift}, {{kU8, {1, 2, 3, 1}, {1, 2, 9, 4, 5, 9}}}},
      {"WarpAffine", Sized(2, 3, 1), {Six(), shift}, {{kU8, {1, 2, 3, 1}, {9, 0, 1, 9, 3, 4}}}},
      {"WarpAffine",
       Sized(3, 2),
       {Six(), Affine({0, 1, 0, 1, 0, 0})},
       {{kU8, {1, 3, 2, 1}, {0, 3, 1, 4, 2, 5}}}},
      // Any multiple of a homography is the same one.
      {"WarpPerspective",
       Sized(2, 3, 1),
       {Six(), Perspective({-1e-9, 0, -1e-9, 0, -1e-9, 0, 0, 0, -1e-9})},
       {{kU8, {1, 2, 3, 1}, {9, 0, 1, 9, 3, 4}}}},
      // x = ox / (2 - ox), which is infinite at the third pixel and negative after it.
      {"WarpPerspective",
       Sized(1, 4, 0, "replicate"),
       {Six(), Perspective({1, 0, 0, 0, 0, 0, -1, 0, 2})},
       {{kU8, {1, 1, 4, 1}, {0, 1, 9, 0}}}},
      {"WarpAffine",
       Sized(1, 1, 0, "wrap"),
       {Six(), Affine({kNaN, 0, 0, 0, 1, 0})},
       {{kU8, {1, 1, 1, 1}, {9}}}},
  });
}

TEST(WarpTest, EveryOperationIsRoundedToF32) {
  // At (1, 1) the first sum loses the 1, so x is 0.
  ExpectResults({{"WarpAffine",
                  Sized(2, 2),
                  {Six(), Affine({0x1p24, 1, -0x1p24, 0, 0, 0})},
                  {{kU8, {1, 2, 2, 1}, {9, 0, 9, 0}}}}});
}

TEST(WarpTest, BatchesIndicesAndDestinations) {
  const Values two = Counting(kU8, {2, 2, 3, 1});
  const Values three = Affine({1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 2, 0, 1, 1});
  ExpectResults({
      {"WarpAffine", Sized(1, 1), {two, Identity()}, {{kU8, {2, 1, 1, 1}, {0, 6}}}},
      {"WarpAffine",
       Sized(1, 1),
       {two, three, List(kI32, {1, 0, 1})},
       {{kU8, {3, 1, 1, 1}, {6, 1, 11}}}},
      {"WarpAffine", Sized(1, 1), {two, {kF32, {0, 2, 3}}, {kI64, {0}}}, {{kU8, {0, 1, 1, 1}}}},
      {"WarpAffine",
       Sized(1, 4, 0, "transparent"),
       {Six(), Identity(), {}, {kU8, {1, 1, 4, 1}, {7}}},
       {{kU8, {1, 1, 4, 1}, {0, 1, 2, 7}}}},
  });
}

TEST(WarpTest, RefusesBadInput) {
  const std::string singular = "matrix 0 cannot be inverted";
  ExpectErrors({
      {"WarpAffine", Sized(1, 1), {Six(), {kF32, {1, 3, 3}}}, "(N, 2, 3), got [1, 3, 3]"},
      {"WarpPerspective", Sized(1, 1), {Six(), {kF32, {3, 3}}}, "(N, 3, 3), got [3, 3]"},
      {"WarpAffine",
       Sized(1, 1),
       {Six(), {kF64, {1, 2, 3}}},
       "got f64",
       absl::StatusCode::kUnimplemented},
      {"Remap", {}, {Six(), {kF64, {1, 1, 1, 2}}}, "got f64", absl::StatusCode::kUnimplemented},
      {"WarpAffine", Sized(1, 1), {Six(), {kF32, {2, 2, 3}}}, "1 matrix or the source's 1, got 2"},
      {"WarpAffine",
       Sized(1, 1),
       {Six(), Identity(), List(kI64, {0, 0})},
       "'index' must have shape [1]"},
      {"WarpAffine", Sized(1, 1), {Six(), Identity(), List(kI64, {1})}, "from 0 to 0, got 1"},
      {"WarpAffine", Sized(1, 1), {Six(), Identity(), List(kI32, {-1})}, "from 0 to 0, got -1"},
      {"WarpAffine", Sized(1, 1), {{kU8, {1, 0, 3, 1}}, Identity()}, "no pixel to sample"},
      {"WarpAffine", Sized(-1, 1), {Six(), Identity()}, "got [-1, 1]"},
      {"WarpAffine", {{"size", Ints{4}}}, {Six(), Identity()}, "a height and a width"},
      {"WarpAffine", Sized(1, 1, 1), {Six(), Affine({0, 0, 0, 0, 0, 0})}, singular},
      {"WarpAffine", Sized(1, 1, 1), {Six(), Affine({0.1, 0.7, 0, 0.3, 2.1, 0})}, singular},
      {"WarpAffine", Sized(1, 1, 1), {Six(), Affine({1, 0, kInf, 0, 1, 0})}, singular},
      {"WarpAffine", Sized(1, 1, 1), {Six(), Affine({1e-30, 0, 1e30, 0, 1, 0})}, singular},
      {"WarpPerspective",
       Sized(1, 1, 1),
       {Six(), Perspective({1, 2, 3, 4, 5, 6, 7, 8, 9})},
       singular},
  });
}

std::vector<Attribute> Grid(const std::string& mode, const std::string& padding,
                            int64_t align = 0) {
  return {{"mode", mode}, {"padding_mode", padding}, {"align_corners", align}};
}

TEST(GridSampleTest, CubicClampsEachTapAndNotThePoint) {
  Values squares = Counting(kF32, {1, 1, 4, 4});
  for (Number& value : squares.numbers) value *= value;
  ExpectResults({{"GridSample",
                  Grid("cubic", "border"),
                  {squares, {kF32, {1, 1, 1, 2}, {1.1}}},
                  {{kF32, {1, 1, 1, 1}, {231.302}}},
                  1e-5}});
}

TEST(GridSampleTest, PaddingsOnOneAxis) {
  const Values x = {kF64, {1, 1, 4}, {8, 16, 32, 64}};
  // Pixels -1.5, -0.5, 1.5 and 4.5; with aligned corners -0.75, 0, 1.5 and 3.75.
  const Values grid = {kF64, {1, 5, 1}, {-1.5, -1, 0, 1.5, kNaN}};
  const auto y = [](const std::vector<Number>& values) { return Values{kF64, {1, 1, 5}, values}; };
  ExpectResults({
      {"GridSample", Grid("linear", "zeros"), {x, grid}, {y({0, 4, 24, 0, 0})}},
      {"GridSample", Grid("linear", "border"), {x, grid}, {y({8, 8, 24, 64, 0})}},
      {"GridSample", Grid("linear", "reflection"), {x, grid}, {y({12, 8, 24, 48, 0})}},
      {"GridSample", Grid("linear", "zeros", 1), {x, grid}, {y({2, 8, 24, 16, 0})}},
      {"GridSample", Grid("linear", "reflection", 1), {x, grid}, {y({14, 8, 24, 40, 0})}},
      {"GridSample", Grid("nearest", "reflection"), {x, grid}, {y({16, 8, 32, 64, 0})}},
  });
}

TEST(GridSampleTest, VolumesAndIntegers) {
  const Number odd = 0x1p60L + 1;
  ExpectResults({
      {"GridSample",
       Grid("linear", "zeros", 1),
       {Counting(kF32, {1, 1, 2, 2, 2}), {kF32, {1, 1, 1, 1, 3}, {1, -1, 0}}},
       {{kF32, {1, 1, 1, 1, 1}, {3}}}},
      {"GridSample",
       Grid("nearest", "zeros"),
       {{kI64, {1, 1, 1}, {odd}}, {kF32, {1, 1, 1}}},
       {{kI64, {1, 1, 1}, {odd}}}},
      {"GridSample",
       {},
       {{kU8, {1, 1, 1, 2}, {1, 2}}, {kF32, {1, 1, 1, 2}}},
       {{kU8, {1, 1, 1, 1}, {1}}}},
  });
  ExpectErrors({
      {"GridSample", {}, {{kF32, {1, 1}}, {kF32, {1, 1}}}, "(N, C, D1, ...)"},
      {"GridSample",
       {},
       {{kF32, {1, 1, 2, 2}}, {kF32, {1, 2, 2, 3}}},
       "end with 2, got [1, 2, 2, 3]"},
      {"GridSample", {}, {{kF32, {2, 1, 2, 2}}, {kF32, {1, 2, 2, 2}}}, "begin with 2"},
      {"GridSample", {}, {{kF32, {1, 1, 0, 2}}, {kF32, {1, 2, 2, 2}}}, "no pixel to sample"},
  });
}

TEST(RemapGradientTest, FollowTheWeights) {
  const Values map = {kF32, {1, 1, 1, 2}, {0.25, 0.5}};
  const Values dy = {kF32, {1, 1, 1, 1}, {8}};
  const Values source = {kF32, {1, 2, 2, 1}, {0, 8, 16, 40}};
  const std::vector<Attribute> size = {{"size", Ints{2, 2}}};
  ExpectResults({
      {"RemapBackwardData", size, {map, dy}, {{kF32, {1, 2, 2, 1}, {3, 1, 3, 1}}}},
      {"RemapBackwardData",
       size,
       {{kF32, {1, 0, 1, 2}}, {kF32, {1, 0, 1, 1}}},
       {{kF32, {1, 2, 2, 1}}}},
      {"RemapBackwardMap", {}, {source, map, dy}, {{kF32, {1, 1, 1, 2}, {128, 160}}}},
  });
  ExpectErrors({
      {"RemapBackwardData", size, {map, source}, "'dy' must have shape [1, 1, 1, 1]"},
      {"RemapBackwardData", {{"size", Ints{0, 2}}}, {map, dy}, "no pixel to sample"},
      {"RemapBackwardMap", {}, {source, map, source}, "'dy' must have shape [1, 1, 1, 1]"},
  });
}

TEST(MapTest, MakesMaps) {
  const Values camera = {kF64, {3, 3}, {2, 0, 0, 0, 2, 0, 0, 0, 1}};
  const Values barrel = List(kF32, {-0.25, 0, 0, 0});
  const std::vector<Attribute> pinhole = {{"size", Ints{1, 3}}};
  const std::vector<Attribute> fisheye = {{"size", Ints{1, 1}}, {"model", "fisheye"}};
  const Values backwards = {kF32, {3, 3}, {-1, 0, 0, 0, 1, 0, 0, 0, -1}};
  ExpectResults({
      {"UndistortMap",
       pinhole,
       {camera, barrel},
       {{kF32, {1, 1, 3, 2}, {0, 0, 0.9375, 0, 1.5, 0}}}},
      {"UndistortMap", fisheye, {camera, barrel}, {{kF32, {1, 1, 1, 2}, {0}}}},
      {"UndistortMap", fisheye, {camera, barrel, {}, backwards}, {{kF32, {1, 1, 1, 2}, {-kInf}}}},
      {"JoinMap",
       {},
       {Counting(kF32, {1, 2}), Counting(kF32, {1, 2}, 5)},
       {{kF32, {1, 1, 2, 2}, {0, 5, 1, 6}}}},
  });
  ExpectErrors({
      {"UndistortMap", pinhole, {camera, {kF32, {6}}}, "4, 5, 8, 12 or 14"},
      {"UndistortMap", pinhole, {camera, {kF32, {2, 2}}}, "got the shape [2, 2]"},
      {"UndistortMap", fisheye, {camera, {kF32, {5}}}, "4 for a fisheye"},
      {"UndistortMap",
       pinhole,
       {camera, barrel, {kF32, {4, 3}}},
       "'new_camera_matrix' must be (3, 3)"},
      {"UndistortMap", pinhole, {camera, barrel, {kF32, {3, 3}}}, "singular"},
      {"UndistortMap", pinhole, {camera, {kF32, {4}, {kNaN}}}, "'coefficients' must be finite"},
      {"JoinMap", {}, {{kF32, {1, 2}}, {kF32, {2, 1}}}, "got [1, 2] and [2, 1]"},
  });
}

}  // namespace
}  // namespace tenon::test
