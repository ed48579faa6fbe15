#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

Values Mask(int64_t height, int64_t width, const std::vector<Number>& pixels, DType dtype = kU8) {
  return {dtype, {1, height, width, 1}, pixels};
}

Values Points(const std::vector<Number>& numbers) {
  return {kF32, {std::ssize(numbers) / 2, 2}, numbers};
}

Values OneSet(const std::vector<Number>& numbers) {
  return {kF32, {1, std::ssize(numbers) / 2, 2}, numbers};
}

TEST(MaskTest, Threshold) {
  const Values floats = Mask(1, 4, {0.25, 0.5, kNaN, kInf}, kF32);
  ExpectResults({
      {"Threshold", {{"threshold", 0.25F}}, {floats}, {Mask(1, 4, {0, 255, 0, 255})}},
      {"Threshold",
       {{"threshold", -0.5F}, {"value", 1}},
       {Mask(1, 2, {0, 9})},
       {Mask(1, 2, {1, 1})}},
      {"Threshold",
       {{"threshold", 8.5F}, {"invert", 1}},
       {Mask(1, 2, {8, 9})},
       {Mask(1, 2, {255, 0})}},
  });
  ExpectErrors({{"Threshold", {{"threshold", 1.0F}, {"value", 256}}, {floats}, "0 to 255"}});
}

TEST(MaskTest, DilateAndErode) {
  const Values dot = Mask(3, 3, {0, 0, 0, 0, 7, 0, 0, 0, 0});
  ExpectResults({
      {"Dilate", {{"element", "cross"}}, {dot}, {Mask(3, 3, {0, 7, 0, 7, 7, 7, 0, 7, 0})}},
      {"Dilate", {{"kernel_shape", Ints{2}}}, {dot}, {Mask(3, 3, {0, 0, 0, 0, 7, 7, 0, 7, 7})}},
      // What lies outside takes no part.
      {"Erode", {}, {Mask(1, 4, {900, 800, 700, 5}, kU16)}, {Mask(1, 4, {800, 700, 5, 5}, kU16)}},
  });
  ExpectErrors({{"Erode", {{"kernel_shape", Ints{0}}}, {dot}, "positive"}});
}

TEST(MaskTest, Components) {
  const Values mask = Mask(2, 4, {1, 0, 0, 9, 0, 1, 0, 9});
  const Values values = Counting(kF32, mask.shape);
  ExpectResults({
      {"ConnectedComponents",
       {},
       {mask, values},
       {{kF64, {2, 8}, {0, 0, 2, 2, 2, 1, 1, 2.5, 3, 0, 4, 2, 2, 3.5, 1, 5}},
        Mask(2, 4, {1, 0, 0, 2, 0, 1, 0, 2}, kI32)}},
      {"ConnectedComponents",
       {{"connectivity", 4}},
       {Mask(2, 2, {0, 1, 1, 0}, kBool)},
       {{kF64, {2, 7}, {1, 0, 2, 1, 1, 1.5, 0.5, 0, 1, 1, 2, 1, 0.5, 1.5}}}},
      {"ConnectedComponents", {}, {Mask(2, 2, {0})}, {{kF64, {0, 7}}, Mask(2, 2, {0}, kI32)}},
      {"ConnectedComponents", {}, {Mask(0, 3, {0})}, {{kF64, {0, 7}}}},
  });
  ExpectErrors({{"ConnectedComponents", {}, {{kU8, {1, 2, 2, 3}}}, "one image of one channel"},
                {"ConnectedComponents", {{"connectivity", 6}}, {mask}, "4 or 8"}});
}

TEST(MaskTest, Contours) {
  const Values ring = Mask(3, 3, {1, 1, 1, 1, 0, 1, 1, 1, 1});
  ExpectResults({
      {"FindContours",
       {{"which", "all"}},
       {ring},
       {Points({0.5, 0.5, 0.5, 2.5, 2.5, 2.5, 2.5, 0.5, 0.5, 1.5, 1.5, 0.5, 2.5, 1.5, 1.5, 2.5}),
        List(kI32, {4, 4}), List(kBool, {0, 1})}},
      {"FindContours",
       {{"simplify", 0}},
       {Mask(1, 5, {1, 1, 1, 0, 1})},
       {Points({0.5, 0.5, 1.5, 0.5, 2.5, 0.5, 1.5, 0.5, 4.5, 0.5}), List(kI32, {4, 1})}},
      {"FindContours", {}, {Mask(2, 2, {0})}, {{kF32, {0, 2}}, {kI32, {0}}}},
      {"FindContours", {}, {Mask(2, 0, {0})}, {{kF32, {0, 2}}, {kI32, {0}}}},
  });
}

TEST(GeometryTest, HullsAndRectangles) {
  const Values sets = Points({0, 0, 4, 3, 2, 1.5, 1, 7, -3, 4, 0, 3, 5, 5, 5, 5, 1, 2, 1, 8});
  const Values lengths = List(kI32, {6, 2, 2});
  const Number tilt = std::atan2(3, 4) * 45 / std::atan(1);
  ExpectResults({
      {"ConvexHull",
       {},
       {sets, lengths},
       {Points({-3, 4, 0, 0, 4, 3, 1, 7, 5, 5, 1, 2, 1, 8}), List(kI32, {4, 1, 2})}},
      {"ConvexHull", {}, {{kF32, {0, 2}}}, {{kF32, {0, 2}}}},
      {"MinAreaRect",
       {},
       {sets, lengths},
       {{kF32, {3, 5}, {0.5, 3.5, 5, 5, tilt, 5, 5, 0, 0, 0, 1, 5, 0, 6, 0}}},
       1e-6},
  });
  ExpectErrors({{"MinAreaRect", {}, {{kF32, {0, 2}}}, "no points"},
                {"ConvexHull", {}, {Points({0, kNaN})}, "point 0 must be finite"},
                {"ConvexHull", {}, {sets, List(kI32, {6, 5})}, "4 points are left"},
                {"ConvexHull", {}, {sets, List(kI32, {6})}, "add up to the 10 points"}});
}

TEST(GeometryTest, FitTransform) {
  const Values square = OneSet({0, 0, 1, 0, 1, 1, 0, 1});
  const Values line = OneSet({0, 0, 1, 1, 2, 2, 3, 3});
  ExpectResults({
      {"FitTransform",
       {{"kind", "similarity"}},
       {OneSet({0, 0, 1, 0}), OneSet({5, 5, 5, 7})},
       {{kF32, {1, 2, 3}, {0, -2, 5, 2, 0, 5}}},
       1e-6},
      {"FitTransform",
       {{"kind", "affine"}},
       {square, OneSet({1, 1, 3, 1, 4, 4, 2, 4})},
       {{kF32, {1, 2, 3}, {2, 1, 1, 0, 3, 1}}},
       1e-6},
      {"FitTransform",
       {{"kind", "perspective"}},
       {square, OneSet({0, 0, 0.5, 0, 0.5, 0.5, 0, 1})},
       {{kF32, {1, 3, 3}, {1, 0, 0, 0, 1, 0, 1, 0, 1}}},
       1e-6},
  });
  ExpectErrors({
      {"FitTransform", {{"kind", "affine"}}, {line, square}, "set 0 decide no affine"},
      {"FitTransform", {{"kind", "affine"}}, {square, line}, "set 0 decide no affine"},
      {"FitTransform",
       {{"kind", "perspective"}},
       {OneSet({0, 0, 1, 0, 2, 0, 0, 1}), square},
       "lie on a line"},
      {"FitTransform",
       {{"kind", "similarity"}},
       {OneSet({3, 3, 3, 3}), OneSet({0, 0, 1, 0})},
       "coincide"},
      {"FitTransform",
       {{"kind", "similarity"}},
       {OneSet({0, 0, kInf, 0}), OneSet({0, 0, 1, 0})},
       "not finite"},
      {"FitTransform",
       {{"kind", "affine"}},
       {OneSet({0, 0, 1, 0}), OneSet({0, 0, 1, 0})},
       "at least 3"},
  });
}

}  // namespace
}  // namespace tenon::test
