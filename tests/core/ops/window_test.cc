#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

TEST(ConvTest, Results) {
  const Values row = Counting(kF32, {1, 1, 4}, 1);
  const Values pair = {kF32, {1, 1, 2}, {1, 10}};
  ExpectResults({
      {"Conv", {{"auto_pad", "SAME_UPPER"}}, {row, pair}, {{kF32, {1, 1, 4}, {21, 32, 43, 4}}}},
      {"Conv", {{"auto_pad", "SAME_LOWER"}}, {row, pair}, {{kF32, {1, 1, 4}, {10, 21, 32, 43}}}},
      {"FusedConv",
       {{"min", 25.0F}, {"max", 40.0F}},
       {row, pair, List(kF32, {1})},
       {{kF32, {1, 1, 3}, {25, 33, 40}}}},
      {"Conv",
       {{"group", 2}},
       {Counting(kF16, {1, 4, 1, 1}, 1), Counting(kF16, {2, 2, 1, 1}, 1)},
       {{kF16, {1, 2, 1, 1}, {5, 25}}}},
      // With no input channels only the bias is left.
      {"Conv",
       {},
       {{kF32, {1, 0, 2}}, {kF32, {1, 0, 1}}, List(kF32, {7})},
       {{kF32, {1, 1, 2}, {7}}}},
  });
}

TEST(ConvTest, SamePaddingCoversTheDilatedKernel) {
  const auto taps = [](int position) { return position < 2 || position >= 14 ? 2 : 3; };
  Values counts = {kF32, {1, 1, 16, 16}, {}};
  for (int i = 0; i < 256; ++i) counts.numbers.push_back(taps(i / 16) * taps(i % 16));
  ExpectResults({{"Conv",
                  {{"auto_pad", "SAME_UPPER"}, {"dilations", Ints{2, 2}}},
                  {{kF32, {1, 1, 16, 16}, {1}}, {kF32, {1, 1, 3, 3}, {1}}},
                  {counts}}});
}

TEST(PoolTest, Results) {
  ExpectResults({
      {"AveragePool",
       {{"kernel_shape", Ints{2}},
        {"strides", Ints{2}},
        {"ceil_mode", 1},
        {"count_include_pad", 1}},
       {Counting(kF32, {1, 1, 5}, 1)},
       {{kF32, {1, 1, 3}, {1.5, 3.5, 5}}}},
      // No window starts in the end padding.
      {"MaxPool",
       {{"kernel_shape", Ints{2, 2}},
        {"strides", Ints{2, 2}},
        {"pads", Ints{1, 1, 1, 1}},
        {"ceil_mode", 1}},
       {{kF32, {1, 1, 17, 17}, {-3}}},
       {{kF32, {1, 1, 9, 9}, {-3}}}},
      {"MaxPool",
       {{"kernel_shape", Ints{2, 2}}, {"storage_order", 1}},
       {{kI8, {1, 2, 2, 2}, {0, 5, 1, 2, -9, -8, -1, -7}}},
       {{kI8, {1, 2, 1, 1}, {5, -1}}, {kI64, {1, 2, 1, 1}, {2, 5}}}},
      {"GlobalAveragePool", {}, {Counting(kF32, {1, 2, 2, 2})}, {{kF32, {1, 2, 1, 1}, {1.5, 5.5}}}},
  });
}

TEST(WindowTest, RefusesBadInput) {
  const Values x = {kF32, {1, 2, 4}};
  const Values w = {kF32, {2, 2, 3}};
  ExpectErrors({
      {"Conv", {}, {x, {kF32, {2, 3, 3}}}, "expect 3 input channels, got 2"},
      {"Conv", {{"group", 0}}, {x, w}, "'group' must be positive"},
      {"Conv", {}, {x, w, {kF32, {3}}}, "'B' must have shape [2], got shape [3]"},
      {"Conv", {{"strides", Ints{0}}}, {x, w}, "'strides' must hold values from 1"},
      {"Conv", {{"pads", Ints{1}}}, {x, w}, "'pads' must have 2 values, got 1"},
      {"Conv",
       {{"dilations", Ints{2}}},
       {x, w},
       "spans 5 on spatial axis 0, but the padded input has only 4"},
      {"MaxPool", {{"kernel_shape", Ints{2, 2}}}, {x}, "must have the input's 1 spatial axes"},
      {"MaxPool", {{"kernel_shape", Ints{INT64_MAX}}}, {x}, "limit", absl::StatusCode::kOutOfRange},
      {"GlobalMaxPool", {}, {{kF32, {1, 1, 0}}}, "nothing to pool"},
  });
}

}  // namespace
}  // namespace tenon::test
