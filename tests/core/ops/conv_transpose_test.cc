#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

TEST(ConvTransposeTest, Results) {
  const Values x = {kF32, {1, 1, 2}, {1, 10}};
  const Values w = Counting(kF32, {1, 1, 3}, 1);
  const Attribute stride = {"strides", Ints{2}};
  ExpectResults({
      {"ConvTranspose", {stride}, {x, w}, {{kF32, {1, 1, 5}, {1, 2, 13, 20, 30}}}},
      {"ConvTranspose",
       {stride, {"auto_pad", "SAME_UPPER"}},
       {x, w},
       {{kF32, {1, 1, 4}, {1, 2, 13, 20}}}},
      {"ConvTranspose",
       {stride, {"auto_pad", "SAME_LOWER"}},
       {x, w},
       {{kF32, {1, 1, 4}, {2, 13, 20, 30}}}},
      {"ConvTranspose", {stride, {"output_shape", Ints{2}}}, {x, w}, {{kF32, {1, 1, 2}, {13, 20}}}},
      // Output padding gets the bias, and may reach the stride if it is below the dilation.
      {"ConvTranspose",
       {{"dilations", Ints{2}}, {"output_padding", Ints{1}}, {"pads", Ints{3, 0}}},
       {x, w, List(kF32, {100})},
       {{kF32, {1, 1, 4}, {120, 103, 130, 100}}}},
      {"ConvTranspose",
       {{"group", 2}},
       {Counting(kF16, {1, 2, 1}, 1), Counting(kF16, {2, 2, 1}, 1)},
       {{kF16, {1, 4, 1}, {1, 2, 6, 8}}}},
      {"ConvTranspose",
       {},
       {{kF32, {1, 0, 2}}, {kF32, {0, 1, 1}}, List(kF32, {7})},
       {{kF32, {1, 1, 2}, {7}}}},
      {"ConvTranspose", {}, {{kF32, {0, 1, 2}}, w}, {{kF32, {0, 1, 4}}}},
  });
}

TEST(ConvTransposeTest, SamePaddingMultipliesByTheStrideDespiteOutputPadding) {
  const Ints taps = {1, 2, 1, 2, 1, 1};
  Values counts = {kF32, {1, 1, 6, 6}, {}};
  for (int i = 0; i < 36; ++i) counts.numbers.push_back(taps[i / 6] * taps[i % 6]);
  const Values ones = {kF32, {1, 1, 3, 3}, {1}};
  ExpectResults(
      {{"ConvTranspose",
        {{"auto_pad", "SAME_UPPER"}, {"strides", Ints{2, 2}}, {"output_padding", Ints{1, 1}}},
        {ones, ones},
        {counts}}});
}

TEST(ConvTransposeTest, Errors) {
  const Values x = {kF32, {1, 2, 3}};
  const Values w = {kF32, {2, 1, 2}};
  ExpectErrors({
      {"ConvTranspose", {}, {x, {kF32, {3, 1, 2}}}, "expect 3 input channels, got 2"},
      {"ConvTranspose", {{"group", 3}}, {x, w}, "divide the 2 input channels, got 3"},
      {"ConvTranspose", {}, {x, w, {kF32, {2}}}, "'B' must have shape [1]"},
      {"ConvTranspose", {{"output_padding", Ints{1}}}, {x, w}, "below the stride"},
      {"ConvTranspose", {{"pads", Ints{3, 3}}}, {x, w}, "would have length -2"},
      {"ConvTranspose",
       {{"strides", Ints{int64_t{1} << 44}}},
       {x, w},
       "limit",
       absl::StatusCode::kOutOfRange},
  });
}

TEST(MaxUnpoolTest, ResultsAndErrors) {
  const std::vector<Attribute> window = {{"kernel_shape", Ints{2}}, {"strides", Ints{2}}};
  const Values x = {kF32, {1, 2, 1}, {5, 7}};
  const Values indices = {kI64, {1, 2, 1}, {1, 2}};
  ExpectResults({
      {"MaxUnpool", window, {x, indices}, {{kF32, {1, 2, 2}, {0, 5, 7, 0}}}},
      {"MaxUnpool",
       window,
       {x, indices, List(kI64, {1, 2, 3})},
       {{kF32, {1, 2, 3}, {0, 5, 7, 0, 0, 0}}}},
  });
  ExpectErrors({
      {"MaxUnpool", window, {x, {kI64, {1, 2, 1}, {1, 4}}}, "from 0 to 3, got 4"},
      {"MaxUnpool", window, {x, indices, List(kI64, {1, 2, 1})}, "from 0 to 1, got 2"},
  });
}

}  // namespace
}  // namespace tenon::test
