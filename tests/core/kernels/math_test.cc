// The vector functions over their whole range, as operators and inside the fused kernels.
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include "core/check/compare.h"
#include "core/ops/fused/lowering.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

// Some floats of every exponent, and many more where the functions change.
std::vector<float> WholeRange() {
  std::vector<float> values = {std::numeric_limits<float>::infinity(), std::nanf(""), 0};
  for (uint32_t bits = 0x00800000; bits < 0x7F800000; bits += 0x000F1235)
    values.push_back(std::bit_cast<float>(bits));
  for (int i = 1; i < 20000; ++i) values.push_back(static_cast<float>(i * 2.6e-7 * i));
  for (size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  return values;
}

template <typename T>
View Column(std::vector<T>& values) {
  return {Layout::Dense(sizeof(T) == 4 ? DType::kF32 : DType::kF64, {std::ssize(values), 1}),
          values.data()};
}

void ExpectWithinLimits(const Tensor& expected, const Tensor& got, const Accuracy& accuracy) {
  EXPECT_EQ(
      Compare(expected.view(), got.view(), accuracy, DefaultLimits(got.view().dtype, accuracy))
          .failure,
      "");
}

constexpr Accuracy kExponential = {Accuracy::Kind::kExponential};

// Floats of every size, with f64's further places filled in.
std::vector<double> WholeWideRange() {
  std::vector<double> values = {1, -1};
  for (const float value : WholeRange()) values.push_back(value * (1 + 0x1.23456789p-30));
  for (int exponent = -1020; exponent < 1024; exponent += 3)
    values.push_back(std::ldexp(exponent % 2 == 0 ? 1.37 : -1.91, exponent));
  for (int i = -2000; i < 2000; ++i) values.push_back(i * 0.3757);
  return values;
}

template <typename T>
void ExpectRightEverywhere(std::vector<T> values) {
  // Where the logarithms and the inverse functions are steep, and the circular ones cross 0.
  for (int i = 0; i < 2000; ++i) {
    const double near = std::ldexp(1 + i % 64 / 64.0, -(i / 64));
    for (const double value : {1 + near, 1 - near, near - 1, i * i * (std::numbers::pi / 2)})
      values.push_back(static_cast<T>(value));
  }
  std::vector<Operator> operators = {Op("Gelu", {{"approximate", "tanh"}}),
                                     Op("Swish", {{"alpha", 1.702F}})};
  for (const OpDef& def : UnaryOps()) {
    if (def.input(0).dtypes.contains(DType::kF32)) operators.push_back(Op(def.name));
  }
  for (const Operator& op : operators) {
    SCOPED_TRACE(op.ToString());
    ExpectWithinLimits(RunForced("naive", op, {Column(values)}),
                       RunForced("simd.unary", op, {Column(values)}), Accuracy::Of(op, 1));
  }
}

TEST(VectorMathTest, OperatorsAreRightToTheLastPlaces) { ExpectRightEverywhere(WholeRange()); }

TEST(VectorMathTest, WideOperatorsAreRightToTheLastPlaces) {
  ExpectRightEverywhere(WholeWideRange());
}

TEST(VectorMathTest, PowersAndRemaindersAreRightToTheLastPlaces) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const std::vector<float> range = WholeRange();
  std::vector<float> left = {1, -1, 0, -0.0F, kInfinity, -kInfinity, std::nanf("")};
  for (size_t i = 0; i < range.size(); i += 23) left.push_back(range[i]);
  std::vector<float> right = {0,  -0.0F, 0.5F,   -0.5F,     1,          -1,
                              2,  3,     -3,     4,         0.1F,       -7.3F,
                              31, 1e-9F, 0x1p40, kInfinity, -kInfinity, std::nanf("")};
  const std::vector<View> inputs = {
      Column(left), {Layout::Dense(DType::kF32, {std::ssize(right)}), right.data()}};
  for (const Operator& op : {Op("Pow"), Op("Mod"), Op("Mod", {{"fmod", int64_t{1}}})}) {
    SCOPED_TRACE(op.ToString());
    ExpectWithinLimits(RunForced("naive", op, inputs), RunForced("simd.binary", op, inputs),
                       Accuracy::Of(op, 2));
  }
}

// A product by 1 is exact, so the activation sees the very values.
TEST(VectorMathTest, FusedActivationsGiveTheBitsOfTheirOperators) {
  std::vector<float> values = WholeRange();
  std::erase(values, 0.0F);  // A sum has no negative zero.
  const Tensor one = Filled({1, 1}, 1);
  for (const char* name :
       {"Gelu", "Sigmoid", "Swish", "LeakyRelu", "HardSigmoid", "HardSwish", "Mish"}) {
    SCOPED_TRACE(name);
    const Operator alone = Op(name);
    Problem problem;
    ASSERT_TRUE(problem.Resolve(alone, {{Column(values)}}, 1).ok());
    const ProgramCode code = Lower(problem).value();
    const Operator fused = Op("FusedMatMul", {{"program", Ints(code.begin(), code.end())}});
    EXPECT_EQ(FindDifferentResult(RunForced("simd.unary", alone, {Column(values)}).view(),
                                  RunPacked("simd.gemm", fused, Column(values), one).view()),
              "");
  }
}

// With keys of 0 and 1 and values of 0 and 1, the result is the query's sigmoid.
TEST(VectorMathTest, AttentionWeighsKeysToTheLastPlaces) {
  std::vector<float> queries = WholeRange();
  std::vector<float> pair = {0, 1};
  const std::vector<View> inputs = {
      {Layout::Dense(DType::kF32, {1, 1, std::ssize(queries), 1}), queries.data()},
      {Layout::Dense(DType::kF32, {1, 1, 2, 1}), pair.data()},
      {Layout::Dense(DType::kF32, {1, 1, 2, 1}), pair.data()}};
  ExpectWithinLimits(RunForced("naive", Op("Attention"), inputs),
                     RunForced("simd.attention", Op("Attention"), inputs), kExponential);
}

TEST(VectorMathTest, LogSoftmaxKeepsWhatTheLargestFallsShortOfZero) {
  std::vector<float> logits = {0, -50};
  const Tensor result =
      RunForced("simd.softmax", Op("LogSoftmax", {{"axis", 0}}), {Column(logits)});
  EXPECT_NEAR(ToDoubles(result.view())[0] / -std::exp(-50), 1, 1e-6);
}

}  // namespace
}  // namespace tenon
