#include <cstdint>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

TEST(ReduceTest, EmptyInputs) {
  ExpectResults({
      {"ReduceMax", {{"keepdims", 0}}, {{kF32, {0, 4}}, List(kI64, {1})}, {{kF32, {0}}}},
      {"ReduceMax", {}, {{kI32, {0}}}, {List(kI32, {INT32_MIN})}},
      {"ReduceMax", {}, {{kBool, {0}}}, {List(kBool, {0})}},
      {"ReduceMin", {}, {{kF32, {0}}}, {List(kF32, {kInf})}},
      {"ReduceProd", {}, {{kF32, {0}}}, {List(kF32, {1})}},
      {"ReduceMean", {}, {{kI32, {0}}}, {List(kI32, {0})}},
  });
}

TEST(ReduceTest, Results) {
  ExpectResults({
      {"ReduceSum",
       {{"keepdims", 0}},
       {Counting(kF32, {2, 2, 2}), List(kI64, {-1, 0})},
       {List(kF32, {10, 18})}},
      {"ReduceSumSquare",
       {{"noop_with_empty_axes", 1}},
       {List(kF32, {-2, 3})},
       {List(kF32, {4, 9})}},
      {"ReduceMax", {}, {List(kF32, {1, kNaN, 2})}, {List(kF32, {kNaN})}},
      {"ReduceLogSumExp",
       {},
       {{kF32, {2, 2}, {1000, -kInf, -kInf, -kInf}}, List(kI64, {1})},
       {{kF32, {2, 1}, {1000, -kInf}}}},
      {"ArgMax",
       {{"select_last_index", 1}},
       {List(kI64, {INT64_MAX, INT64_MAX, INT64_MAX - 1})},
       {List(kI64, {1})}},
  });
}

TEST(SoftmaxTest, HonoursMasksAndLargeValues) {
  const Values x = List(kF32, {1e30, -kInf, 1e30});
  ExpectResults({
      {"Softmax", {}, {x}, {List(kF32, {0.5, 0, 0.5})}},
      {"LogSoftmax", {}, {x}, {List(kF32, {-0.69314718, -kInf, -0.69314718})}, 1e-6},
  });
}

TEST(NormalizationTest, ALargeMeanDoesNotSwampTheVariance) {
  const Values x = List(kF32, {1e7 - 2, 1e7 + 2});
  const Values zero = List(kF32, {0});
  const Values one = List(kF32, {1});
  ExpectResults({
      {"LayerNormalization",
       {{"epsilon", 0.0F}},
       {x, List(kF32, {1, 3})},
       {List(kF32, {-1, 3})},
       1e-6},
      {"LayerNormalization",
       {{"epsilon", 0.0F}},
       {x, one},
       {List(kF32, {-1, 1}), List(kF32, {1e7}), List(kF32, {0.5})},
       1e-6},
      {"BatchNormalization",
       {{"epsilon", 0.0F}, {"momentum", 0.5F}, {"training_mode", 1}},
       {x, one, zero, zero, one},
       {List(kF32, {-1, 1}), List(kF32, {5e6}), List(kF32, {2.5})},
       1e-6},
  });
}

TEST(ReduceTest, RefusesBadInput) {
  const Values x = {kF32, {2, 3}};
  const Values two = {kF32, {2}};
  ExpectErrors({
      {"ReduceSum", {}, {x, List(kI64, {1, -3})}, "axis -3 is out of range"},
      {"Softmax", {{"axis", 2}}, {x}, "axis 2 is out of range for rank 2"},
      {"ArgMin", {}, {{kF32, {0, 2}}}, "no element to choose"},
      {"LayerNormalization", {}, {x, two}, "'Scale' must broadcast to [2, 3]"},
      {"BatchNormalization", {}, {x, two, two, two, two}, "'scale' must have shape [3]"},
  });
}

}  // namespace
}  // namespace tenon::test
