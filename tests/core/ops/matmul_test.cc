#include <cstdint>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

TEST(MatMulTest, Results) {
  const Values matrix = Counting(kF32, {2, 2}, 1);
  const Values vector = List(kF32, {1, 10});
  ExpectResults({
      {"MatMul", {}, {vector, vector}, {{kF32, {}, {101}}}},
      {"MatMul", {}, {vector, Counting(kF32, {2, 2, 1})}, {{kF32, {2, 1}, {10, 32}}}},
      {"MatMul", {}, {matrix, vector}, {List(kF32, {21, 43})}},
      {"MatMul", {}, {{kF32, {2, 0}}, {kF32, {0, 3}}}, {{kF32, {2, 3}, {0}}}},
      {"MatMul",
       {},
       {List(kI64, {INT64_MAX, 1}), List(kI64, {1, -1})},
       {{kI64, {}, {INT64_MAX - 1}}}},
      {"Gemm",
       {{"transA", 1}, {"alpha", 2.0F}, {"beta", -1.0F}},
       {matrix, matrix, vector},
       {{kF32, {2, 2}, {19, 18, 27, 30}}}},
      {"Gemm",
       {{"alpha", 0.5F}},
       {{kI32, {1, 1}, {-3}}, {kI32, {1, 1}, {3}}},
       {{kI32, {1, 1}, {-4}}}},
      {"FusedMatMul",
       {{"transB", 1}, {"max", 50.0F}},
       {vector, matrix, vector},
       {List(kF32, {22, 50})}},
  });
}

TEST(MatMulTest, RefusesBadInput) {
  ExpectErrors({
      {"MatMul", {}, {{kF32, {2, 3}}, {kF32, {2, 3}}}, "inner dimension of 3, but B [2, 3] has 2"},
      {"MatMul", {}, {{kF32, {2, 1, 1}}, {kF32, {3, 1, 1}}}, "batch axes: shapes [2] and [3]"},
      {"MatMul", {}, {{kF32, {}}, {kF32, {1}}}, "'A' must have rank 1 or more"},
      {"Gemm", {}, {{kF32, {1, 1}}, {kF32, {1, 1}}, {kF32, {2}}}, "'C' must broadcast to [1, 1]"},
  });
}

}  // namespace
}  // namespace tenon::test
