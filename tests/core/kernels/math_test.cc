// The vector functions over their whole range, as operators and inside the fused kernels.
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/check/compare.h"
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

View Column(std::vector<float>& values) {
  return {Layout::Dense(DType::kF32, {std::ssize(values), 1}), values.data()};
}

void ExpectWithinLimits(const Tensor& expected, const Tensor& got, const Accuracy& accuracy) {
  EXPECT_EQ(
      Compare(expected.view(), got.view(), accuracy, DefaultLimits(DType::kF32, accuracy)).failure,
      "");
}

constexpr Accuracy kExponential = {Accuracy::Kind::kExponential};

TEST(VectorMathTest, OperatorsAreRightToTheLastPlaces) {
  std::vector<float> values = WholeRange();
  for (const Operator& op :
       {Op("Erf"), Op("Exp"), Op("Gelu"), Op("Gelu", {{"approximate", "tanh"}}), Op("HardSigmoid"),
        Op("HardSwish"), Op("LeakyRelu"), Op("Relu"), Op("Sigmoid"), Op("Sqrt"), Op("Swish"),
        Op("Swish", {{"alpha", 1.702F}}), Op("Tanh")}) {
    SCOPED_TRACE(op.ToString());
    ExpectWithinLimits(RunForced("naive", op, {Column(values)}),
                       RunForced("simd.unary", op, {Column(values)}), Accuracy::Of(op, 1));
  }
}

// A product by 1 is exact, so all of the error is the activation's.
TEST(VectorMathTest, FusedActivationsAreRightToTheLastPlaces) {
  std::vector<float> values = WholeRange();
  const Tensor one = Filled({1, 1}, 1);
  for (const char* kind :
       {"Gelu", "GeluTanh", "Sigmoid", "Swish", "LeakyRelu", "HardSigmoid", "HardSwish"}) {
    SCOPED_TRACE(kind);
    const Operator op =
        Op("FusedMatMul", {{"activation", kind}, {"slope", 0.2F}, {"offset", 0.5F}});
    // A ramp's foot is a difference of halves.
    const Accuracy ramp = {.kind = Accuracy::Kind::kLastPlaces, .least_scale = 0.5};
    ExpectWithinLimits(RunForced("naive", op, {Column(values), one.view()}),
                       RunPacked("simd.gemm", op, Column(values), one),
                       kind[0] == 'H' ? ramp : kExponential);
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
