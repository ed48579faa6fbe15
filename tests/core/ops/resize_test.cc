// Resize and the other operators on whole images. tests/peers has their outside answers.
#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

Values Sizes(const std::vector<Number>& sizes) { return List(kI64, sizes); }

TEST(Resize, Results) {
  ExpectResults({
      {"Resize",
       {{"nearest_mode", "floor"}},
       {Counting(kF32, {4}), {}, List(kF32, {2})},
       {List(kF32, {0, 0, 0, 1, 1, 2, 2, 3})}},
      // Each output covers two pixels and half of the middle one.
      {"Resize",
       {{"mode", "area"}},
       {List(kU8, {10, 20, 40, 80, 160}), {}, {}, Sizes({2})},
       {List(kU8, {20, 104})}},
      // Sixths that sum to a tie round away from zero.
      {"Resize",
       {{"mode", "area"}},
       {{kI8, {2, 6}, {1, 2, 3, 4, 5, 6, -1, -2, -3, -4, -5, -6}}, {}, {}, Sizes({2, 1})},
       {{kI8, {2, 1}, {4, -4}}}},
      {"Resize",
       {{"mode", "linear"}},
       {{kU8, {2, 2}, {0, 1, 0, 0}}, {}, {}, Sizes({1, 1})},
       {{kU8, {1, 1}, {0}}}},
      {"Resize",
       {{"mode", "linear"}, {"round_passes", "columns_first"}},
       {{kU8, {2, 2}, {0, 1, 0, 0}}, {}, {}, Sizes({1, 1})},
       {{kU8, {1, 1}, {1}}}},
      {"Resize",
       {{"mode", "linear"}},
       {Counting(kF32, {2, 2, 2}), {}, {}, Sizes({1, 1, 1})},
       {{kF32, {1, 1, 1}, {3.5}}}},
      {"Resize",
       {},
       {List(kI64, {9007199254740993}), {}, {}, Sizes({2})},
       {List(kI64, {9007199254740993, 9007199254740993})}},
      {"Resize", {}, {{kF32, {0, 2}}, {}, List(kF32, {1, 2})}, {{kF32, {0, 4}}}},
  });
}

TEST(Resize, Errors) {
  const Values x = Counting(kF32, {2, 3});
  ExpectErrors({
      {"Resize", {}, {x}, "got neither"},
      {"Resize", {}, {x, {}, List(kF32, {1, 1}), Sizes({2, 3})}, "got both"},
      {"Resize", {}, {x, {}, List(kF32, {2})}, "must have the shape [2], got [1]"},
      {"Resize", {}, {x, {}, List(kF32, {1, 0})}, "positive and finite"},
      {"Resize", {}, {x, {}, List(kF32, {1, kNaN})}, "positive and finite"},
      {"Resize", {}, {x, {}, List(kF32, {1, 1e30})}, "2^44", absl::StatusCode::kOutOfRange},
      {"Resize", {}, {x, {}, {}, Sizes({2, -1})}, "must not be negative"},
      {"Resize", {}, {{kF32, {2, 0}}, {}, {}, Sizes({2, 3})}, "the source is empty"},
      {"Resize", {{"mode", "linear"}}, {{kBool, {2}}, {}, {}, Sizes({3})}, "only in the mode"},
      {"Resize",
       {{"coordinate_transformation_mode", "tf_crop_and_resize"}},
       {x, {}, {}, Sizes({2, 3})},
       "needs the input 'roi'"},
  });
}

TEST(GaussianBlur, WrapsAKernelLongerThanTheImage) {
  ExpectResults({{"GaussianBlur",
                  {{"kernel_shape", Ints{1, 5}}, {"border", "wrap"}, {"format", "nchw"}},
                  {{kF32, {1, 1, 1, 3}, {16, 0, 0}}},
                  {{kF32, {1, 1, 1, 3}, {6, 5, 5}}}}});
}

TEST(Images, Errors) {
  const Values rgb = {kU8, {1, 2, 3, 3}};
  const Values empty = {kU8, {1, 0, 3, 3}};
  const Attribute from = {"from", "rgb"};
  const Attribute size = {"size", Ints{2, 2}};
  ExpectErrors({
      {"GaussianBlur", {}, {rgb}, "got neither"},
      {"GaussianBlur", {{"kernel_shape", Ints{4}}}, {rgb}, "must be odd"},
      {"GaussianBlur", {{"sigma", Floats{-1}}}, {rgb}, "sigma must be"},
      {"GaussianBlur", {{"kernel_shape", Ints{3}}}, {empty}, "the source is empty"},
      {"Flip", {}, {empty}, "the source is empty"},
      {"ConvertColor", {from, {"to", "bgr"}}, {empty}, "the source is empty"},
      {"ConvertColor", {{"from", "rgba"}, {"to", "bgr"}}, {rgb}, "[1, 2, 3, 4], got [1, 2, 3, 3]"},
      {"ConvertColor", {{"from", "yuyv"}, {"to", "bgr"}}, {{kU8, {1, 2, 3, 2}}}, "set odd_width"},
      {"Preprocess", {from, {"size", Ints{2, 0}}}, {rgb}, "positive height and width"},
      {"Preprocess", {from, size, {"mean", Floats{1, 2}}}, {rgb}, "one for each of 3"},
      {"Preprocess", {from, size, {"pad_value", Floats{256}}}, {rgb}, "0 to 255"},
      {"Preprocess", {from, size, {"crop_fraction", 0.5F}}, {rgb}, "needs the fit crop"},
      {"Preprocess",
       {from, size},
       {{kU8, {2, 2, 3, 3}}, {}, {}, {kF32, {1, 4}, {0, 0, 1, 1}}},
       "a single frame"},
  });
}

}  // namespace
}  // namespace tenon::test
