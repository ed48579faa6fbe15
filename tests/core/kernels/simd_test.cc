// The corners of our vector kernels that random cases seldom reach.
#include <cmath>
#include <limits>
#include <numeric>

#include "core/check/compare.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<double> SpecialFloats() {
  std::vector<double> values = {std::nan("")};
  for (const double size : {0.0, 1e-20, 2.0, 87.5, 88.7, 88.8, 200.0, 5e29, 3e38, kInfinity}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

TEST(SimdElementwiseTest, PairsEverySpecialValueWithEveryOther) {
  CheckInput column = Holding(SpecialFloats());
  column.layout = Layout::Dense(DType::kF32, {column.layout.count(), 1});
  for (const char* name : {"Add", "Sub", "Mul", "Div", "Min", "Max", "Pow"}) {
    ExpectMatchesNaive("simd.binary",
                       {.op = Op(name), .inputs = {column, Holding(SpecialFloats())}});
  }
}

TEST(SimdElementwiseTest, TakesLongRowsOfAnyStrides) {
  const CheckInput backwards = {Layout{DType::kF32, {31, 601}, {-1, 40}}};
  const CheckInput flags = {Layout::Dense(DType::kBool, {601})};
  const Layout gapped = {DType::kF32, {31, 601}, {1300, -2}};
  ExpectMatchesNaive(
      "simd.where",
      {.op = Op("Where"), .inputs = {flags, backwards, F32({31, 1})}, .outputs = {gapped}});
}

void ExpectSameBitsAsNaive(const View& input, DType to) {
  const Operator cast = Op("Cast", {{"to", static_cast<int64_t>(to)}});
  EXPECT_EQ(FindDifferentBits(RunForced("naive", cast, {input}).view(),
                              RunForced("simd.cast", cast, {input}).view()),
            "")
      << DTypeName(input.dtype) << " to " << DTypeName(to);
}

TEST(SimdCastTest, WidensEveryHalfFloat) {
  std::vector<uint16_t> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  for (const DType from : kHalfFloats.members()) {
    ExpectSameBitsAsNaive({Layout::Dense(from, {1 << 16}), codes.data()}, DType::kF32);
  }
}

TEST(SimdCastTest, KeepsF32AsItIs) {
  CheckInput input = F32({3, 37});
  input.specials = Specials::kDefined;
  ExpectMatchesNaive("simd.cast", {.op = Op("Cast", {{"to", static_cast<int64_t>(DType::kF32)}}),
                                   .inputs = {input}});
}

TEST(SimdCastTest, NarrowsAtAndBesideEveryTie) {
  std::vector<uint32_t> codes;
  for (uint32_t high = 0; high < 1U << 20; ++high) {
    codes.insert(codes.end(), {(high << 12) - 1, high << 12, (high << 12) + 1});
  }
  const View input = {F32({static_cast<int64_t>(codes.size()) - 1}).layout, codes.data()};
  for (const DType to : {DType::kF16, DType::kBF16, DType::kU8, DType::kI32, DType::kBool}) {
    ExpectSameBitsAsNaive(input, to);
  }
}

TEST(SimdRowsTest, ShortOperandsMayEndAtAGuardPage) {
  const CheckInput codes = {Layout::Dense(DType::kI8, {9})};
  const auto scalar = [](DType dtype, double value) {
    return CheckInput{Layout::Dense(dtype, {}), Generator::Constant(value)};
  };
  const CheckInput scale = scalar(DType::kF32, 0.5);
  const CheckInput zero = scalar(DType::kI8, 3);
  ExpectMatchesNaive("simd.softmax", {.op = Op("Softmax"), .inputs = {F32({5, 3})}});
  ExpectMatchesNaive("simd.quantized_binary",
                     {.op = Op("com.microsoft.QLinearAdd"),
                      .inputs = {codes, scale, zero, codes, scale, zero, scale, zero}});
}

}  // namespace
}  // namespace tenon
