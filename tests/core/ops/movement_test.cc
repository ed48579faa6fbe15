#include <array>
#include <cstdint>
#include <vector>

#include "core/ops/catalog.h"
#include "core/select/single_op.h"
#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

Values Indices(const std::vector<Number>& numbers) { return List(kI64, numbers); }

TEST(ViewTest, Results) {
  const Values ten = Counting(kF32, {10});
  ExpectResults({
      {"Slice", {}, {ten, Indices({9}), Indices({0}), {}, Indices({-3})}, {List(kF32, {9, 6, 3})}},
      {"Slice",
       {},
       {ten, Indices({INT64_MAX}), Indices({INT64_MIN}), {}, Indices({-3})},
       {List(kF32, {9, 6, 3, 0})}},
      {"Slice",
       {},
       {ten, Indices({-1}), Indices({INT64_MIN}), {}, Indices({INT64_MIN})},
       {List(kF32, {9})}},
      {"Slice", {}, {{kF32, {0}}, Indices({-1}), Indices({-9}), {}, Indices({-1})}, {{kF32, {0}}}},
      {"Reshape", {}, {Counting(kU8, {2, 2, 3}), Indices({0, -1})}, {Counting(kU8, {2, 6})}},
      {"Transpose", {}, {Counting(kF32, {2, 3})}, {{kF32, {3, 2}, {0, 3, 1, 4, 2, 5}}}},
      {"Split", {{"num_outputs", 2}}, {Counting(kI16, {3})}, {List(kI16, {0, 1}), List(kI16, {2})}},
  });
}

TEST(MovementTest, Results) {
  const Values four = Counting(kF32, {4}, 1);
  ExpectResults({
      {"GatherElements",
       {{"axis", 1}},
       {Counting(kF32, {3, 4}), {kI64, {3, 2}, {-1}}},
       {{kF32, {3, 2}, {3, 3, 7, 7, 11, 11}}}},
      {"Pad", {}, {four, Indices({-1, -1})}, {List(kF32, {2, 3})}},
      {"Pad", {}, {four, Indices({-5, 3}), {kF32, {}, {9}}}, {List(kF32, {9, 9})}},
      {"Pad",
       {{"mode", "reflect"}},
       {Counting(kF32, {3}), Indices({5, 0})},
       {List(kF32, {1, 0, 1, 2, 1, 0, 1, 2})}},
      {"Pad", {{"mode", "wrap"}}, {four, Indices({-2, 3})}, {List(kF32, {3, 4, 3, 4, 3})}},
      {"Concat", {{"axis", -1}}, {{kF32, {0}}, four}, {four}},
      {"Relayout", {}, {Counting(kI16, {2, 3}), {kI16, {3, 2}}}, {Counting(kI16, {3, 2})}},
      {"NonZero", {}, {{kF32, {2, 2}, {0, kNaN, 3, 0}}}, {{kI64, {2, 2}, {0, 1, 1, 0}}}},
      {"Range",
       {},
       {Indices({INT64_MIN}), Indices({INT64_MAX}), Indices({INT64_MAX})},
       {Indices({INT64_MIN, -1, INT64_MAX - 1})}},
  });
}

TEST(RelayoutTest, WritesAnyLayoutThatDoesNotOverlapItself) {
  std::array<int32_t, 6> source = {1, 2, 3, 4, 5, 6};
  std::array<int32_t, 7> destination = {};
  const auto op = SingleOp::Create(Context::Default().value(), MakeOperator("Relayout").value());
  const View input = {Layout::Dense(kI32, {2, 3}), source.data()};
  View output = {{kI32, {3, 2}, {1, 4}}, destination.data()};
  ASSERT_EQ(op.value()->Run({&input, 1}, {&output, 1}), absl::OkStatus());
  EXPECT_EQ(destination, (std::array{1, 3, 5, 0, 2, 4, 6}));

  output.strides = {1, 1};
  EXPECT_EQ(op.value()->Run({&input, 1}, {&output, 1}).code(), absl::StatusCode::kInvalidArgument);
}

TEST(MovementTest, RefusesBadInput) {
  const Values x = {kF32, {2, 3}};
  ExpectErrors({
      {"Reshape", {}, {x, Indices({4, -1})}, "cannot reshape [2, 3] to [4, -1]"},
      {"Reshape", {}, {x, Indices({-1, -1})}, "only one dimension may be -1"},
      {"Squeeze", {}, {x, Indices({0})}, "axis 0 of shape [2, 3] must have length 1"},
      {"Transpose", {{"perm", Ints{0, 0}}}, {x}, "an order of the 2 axes, got [0, 0]"},
      {"Slice", {}, {x, Indices({0}), Indices({1}), {}, Indices({0})}, "a step must not be 0"},
      {"Split", {}, {x, Indices({3})}, "cannot split a length of 2 into 3"},
      {"Concat", {{"axis", 0}}, {x, {kF32, {2, 4}}}, "may differ only on axis 0"},
      {"Gather", {}, {x, Indices({0, 2})}, "index 2 at [1] is out of range"},
      {"GatherElements", {}, {x, {kI32, {1, 1}, {-3}}}, "index -3 at [0, 0] is out of range"},
      {"Pad", {{"mode", "edge"}}, {{kF32, {0}}, Indices({1, 0})}, "needs an element to repeat"},
      {"Relayout", {}, {x, {kF32, {5}}}, "the 6 elements of 'src', got shape [5]"},
      {"Range", {}, {Indices({0}), Indices({1}), Indices({0})}, "'delta' must not be 0"},
      {"Expand", {}, {{kF32, {1}}, Indices({-2})}, "negative dimension"},
      {"Tile", {}, {x, Indices({INT64_MAX, 2})}, "limit", absl::StatusCode::kOutOfRange},
      {"Unsqueeze",
       {},
       {x, Indices({0, 1, 2, 3, 4, 5, 6, 7})},
       "rank",
       absl::StatusCode::kOutOfRange},
      {"Dropout", {}, {x, {kF32, {}, {1}}, {kBool, {}, {1}}}, "must be in [0, 1), got 1"},
  });
}

}  // namespace
}  // namespace tenon::test
